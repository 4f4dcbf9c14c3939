-- customer_name has no unique index, and needs none.
IF OBJECT_ID('dim_customer') IS NULL CREATE TABLE dim_customer (
  customer_key  INT IDENTITY PRIMARY KEY,
  customer_name NVARCHAR(100),
  is_inferred   BIT NOT NULL
);

IF OBJECT_ID('fact_sale') IS NULL CREATE TABLE fact_sale (
  sale_no      INT PRIMARY KEY,
  customer_key INT NOT NULL REFERENCES dim_customer,
  amount       DECIMAL(10, 2) NOT NULL
);

IF NOT EXISTS (SELECT 1 FROM dim_customer) BEGIN
  SET IDENTITY_INSERT dim_customer ON;
  INSERT INTO dim_customer (customer_key, customer_name, is_inferred) VALUES
    (-1, NULL, 0),
    (1, 'Harbour Books', 0),
    (2, N'Café Zoë', 0);
  SET IDENTITY_INSERT dim_customer OFF;
END;
