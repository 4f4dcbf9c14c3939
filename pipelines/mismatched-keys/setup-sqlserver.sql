IF OBJECT_ID('legacy_invoice') IS NULL CREATE TABLE legacy_invoice (
  invoice_no    INT PRIMARY KEY,
  company_no    SMALLINT,
  supplier_code CHAR(10),
  depot_no      CHAR(3),
  amount        DECIMAL(10, 2)
);

IF OBJECT_ID('dim_supplier') IS NULL CREATE TABLE dim_supplier (
  supplier_key  INT PRIMARY KEY,
  company_no    BIGINT,
  supplier_code NVARCHAR(20),
  depot_no      INT
);

IF OBJECT_ID('supplier_total') IS NULL CREATE TABLE supplier_total (supplier_key INT PRIMARY KEY, amount DECIMAL(12, 2));

IF NOT EXISTS (SELECT 1 FROM legacy_invoice)
  INSERT INTO legacy_invoice VALUES
    (1, 1, 'ALDER', '007', 120.00),
    (2, 1, 'BIRCH', '012', 75.50),
    (3, 2, 'ALDER', '007', 9.99),
    (4, 1, 'ALDER', '7', 30.25);

-- BIRCH was stored with the padding of the system that it came from.
IF NOT EXISTS (SELECT 1 FROM dim_supplier)
  INSERT INTO dim_supplier VALUES
    (10, 1, 'ALDER', 7), (11, 1, 'BIRCH     ', 12), (12, 2, 'ALDER', 7);
