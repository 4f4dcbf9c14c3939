IF OBJECT_ID('dim_customer') IS NULL CREATE TABLE dim_customer (
  customer_key INT PRIMARY KEY,
  country CHAR(2) NOT NULL,
  full_name NVARCHAR(80) NOT NULL,
  address NVARCHAR(80),
  vat_no NVARCHAR(20)
);

IF NOT EXISTS (SELECT 1 FROM dim_customer) INSERT INTO dim_customer VALUES
  (1, 'FI', 'Kestrel Marine Supplies Oy', '12 Harbour Street', 'FI-1001'),
  (2, 'EE', 'Kestrel Marine Supplies', '4 Ferry Road', 'EE-2001'),
  (3, 'FI', 'Birchwood Dairy Company', '310 Meadow Lane', 'FI-1002'),
  (4, 'FI', N'Åkerlund & Söner', '8 Alder Road', 'FI-1003'),
  (5, 'FI', 'Canal Works North', '1 Lock Avenue', 'FI-1004'),
  (6, 'FI', 'Canal Works South', '1 Lock Avenue', 'FI-1005'),
  (7, 'FI', 'Lakeside International Freight', '77 Depot Road', 'FI-1006'),
  (8, 'EE', 'Juniper Print House', '19 Tower Street', 'EE-2002');
