IF OBJECT_ID('dim_product') IS NULL CREATE TABLE dim_product (
  product_key INT IDENTITY PRIMARY KEY,
  sku         NVARCHAR(10) NOT NULL UNIQUE,
  name        NVARCHAR(100) NOT NULL,
  price       DECIMAL(8, 2) NOT NULL,
  added_on    DATE NOT NULL,
  changed_on  DATE
);

IF NOT EXISTS (SELECT 1 FROM dim_product) BEGIN
  SET IDENTITY_INSERT dim_product ON;
  INSERT INTO dim_product (product_key, sku, name, price, added_on) VALUES
    (1, 'TEA-01', 'Assam', 4.50, '2024-01-15'),
    (2, 'TEA-02', 'Sencha', 6.00, '2024-01-15'),
    (3, 'TEA-03', 'Rooibos', 3.80, '2024-01-15');
  SET IDENTITY_INSERT dim_product OFF;
END;
