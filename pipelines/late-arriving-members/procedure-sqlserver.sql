DROP PROCEDURE IF EXISTS add_customer;
GO
CREATE PROCEDURE add_customer @name NVARCHAR(100) AS
  INSERT INTO dim_customer (customer_name, is_inferred) VALUES (@name, 1);
