IF OBJECT_ID('etl_run') IS NULL CREATE TABLE etl_run (
  run_id INT IDENTITY PRIMARY KEY,
  business_day DATE NOT NULL,
  started_at DATETIMEOFFSET NOT NULL,
  status NVARCHAR(10) NOT NULL,
  loaded INT,
  rejected INT,
  rekeyed INT,
  message NVARCHAR(MAX)
);

IF OBJECT_ID('etl_watermark') IS NULL CREATE TABLE etl_watermark (
  feed NVARCHAR(20) PRIMARY KEY,
  loaded_until DATETIME NOT NULL
);

INSERT INTO etl_watermark
SELECT 'sales', '1900-01-01 00:00:00'
WHERE NOT EXISTS (SELECT 1 FROM etl_watermark WHERE feed = 'sales');

IF OBJECT_ID('dim_customer') IS NULL CREATE TABLE dim_customer (
  customer_key INT IDENTITY PRIMARY KEY,
  customer_code NVARCHAR(10) NOT NULL,
  name NVARCHAR(60),
  city NVARCHAR(40),
  valid_from DATE NOT NULL,
  valid_to DATE,
  is_current BIT NOT NULL,
  is_inferred BIT NOT NULL,
  UNIQUE (customer_code, valid_from)
);

IF OBJECT_ID('dim_product') IS NULL CREATE TABLE dim_product (
  product_key INT IDENTITY PRIMARY KEY,
  sku NVARCHAR(10) NOT NULL,
  name NVARCHAR(60) NOT NULL,
  price DECIMAL(8, 2) NOT NULL,
  valid_from DATE NOT NULL,
  valid_to DATE,
  UNIQUE (sku, valid_from)
);

IF OBJECT_ID('fact_sale') IS NULL CREATE TABLE fact_sale (
  sale_no INT PRIMARY KEY,
  sold_on DATE NOT NULL,
  customer_key INT NOT NULL REFERENCES dim_customer (customer_key),
  product_key INT NOT NULL REFERENCES dim_product (product_key),
  quantity INT NOT NULL,
  recorded_at DATETIME NOT NULL,
  run_id INT NOT NULL
);
