IF OBJECT_ID('weight_band') IS NULL BEGIN
  CREATE TABLE weight_band (from_kg INT, band NVARCHAR(10));
  INSERT INTO weight_band VALUES
    (0, 'small'), (2, 'medium'), (10, 'large');
END;

IF OBJECT_ID('tariff') IS NULL BEGIN
  CREATE TABLE tariff (band NVARCHAR(10), valid_from DATE, valid_to DATE, price DECIMAL(6, 2));
  INSERT INTO tariff VALUES
    ('small', '2024-01-01', '2024-07-01', 3.90),
    ('small', '2024-07-01', NULL, 4.20),
    ('medium', '2024-01-01', '2024-07-01', 6.50),
    ('medium', '2024-07-01', NULL, 6.95),
    ('large', '2024-01-01', NULL, 14.00);
END;
