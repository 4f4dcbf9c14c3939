IF OBJECT_ID('dim_carrier') IS NULL CREATE TABLE dim_carrier (
  carrier_key  INT IDENTITY PRIMARY KEY,
  carrier_code NVARCHAR(10) UNIQUE,
  carrier_name NVARCHAR(100) NOT NULL
);

-- The facts keep carrier_code, by which the repair finds them.
IF OBJECT_ID('fact_shipment') IS NULL CREATE TABLE fact_shipment (
  shipment_no  INT PRIMARY KEY,
  carrier_code NVARCHAR(10),
  carrier_key  INT NOT NULL REFERENCES dim_carrier
);

IF NOT EXISTS (SELECT 1 FROM dim_carrier) BEGIN
  SET IDENTITY_INSERT dim_carrier ON;
  INSERT INTO dim_carrier (carrier_key, carrier_code, carrier_name) VALUES
    (-1, NULL, 'Unknown'), (1, 'OWL', 'Night Owl Freight');
  SET IDENTITY_INSERT dim_carrier OFF;
END;
