IF OBJECT_ID('dim_customer') IS NULL CREATE TABLE dim_customer (
  customer_key INT IDENTITY PRIMARY KEY,
  customer_no NVARCHAR(8) NOT NULL,
  name NVARCHAR(40) NOT NULL,
  city NVARCHAR(40),
  tier INT,
  valid_from DATE NOT NULL,
  valid_to DATE
);

IF OBJECT_ID('dim_account') IS NULL CREATE TABLE dim_account (
  account_no NVARCHAR(8) PRIMARY KEY,
  customer_no NVARCHAR(8) NOT NULL,
  label NVARCHAR(40),
  first_loaded DATE NOT NULL
);

IF OBJECT_ID('dim_security') IS NULL CREATE TABLE dim_security (
  security_key INT IDENTITY PRIMARY KEY,
  symbol NVARCHAR(6) NOT NULL UNIQUE,
  company NVARCHAR(20) NOT NULL,
  sector NVARCHAR(2) NOT NULL,
  listed_on DATE NOT NULL
);

IF OBJECT_ID('fact_trade') IS NULL CREATE TABLE fact_trade (
  trade_no INT PRIMARY KEY,
  traded_on DATE NOT NULL,
  account_no NVARCHAR(8) NOT NULL,
  customer_key INT NOT NULL REFERENCES dim_customer,
  security_key INT NOT NULL REFERENCES dim_security,
  quantity INT NOT NULL,
  price DECIMAL(9, 2) NOT NULL
);

IF OBJECT_ID('fact_balance') IS NULL CREATE TABLE fact_balance (
  account_no NVARCHAR(8) NOT NULL,
  booked_on DATE NOT NULL,
  movement DECIMAL(12, 2) NOT NULL,
  balance DECIMAL(12, 2) NOT NULL,
  PRIMARY KEY (account_no, booked_on)
);

IF OBJECT_ID('batch_log') IS NULL CREATE TABLE batch_log (
  batch_no INT PRIMARY KEY,
  batch_day DATE NOT NULL,
  trades INT NOT NULL,
  rejected INT NOT NULL
);
