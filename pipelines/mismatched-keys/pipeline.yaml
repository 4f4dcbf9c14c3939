description: Match keys whose types differ, and total the result by way of a work table.

params:
  setup: setup.sql
  url: jdbc:h2:./work/warehouse;DATABASE_TO_LOWER=TRUE
  user: {default: null}
  password: {default: null}

connections:
  dw:
    url: ${url}
    user: ${user}
    password: ${password}

before:
  - {connection: dw, file: "${setup}"}
  - {connection: dw, sql: DROP TABLE IF EXISTS work_invoice}
  - connection: dw
    sql: CREATE TABLE work_invoice (supplier_key INT, amount DECIMAL(10, 2))

references:
  suppliers: {connection: dw, table: dim_supplier}

steps:
  - name: invoices
    read: {connection: dw, table: legacy_invoice}
  - name: supplier
    lookup:
      from: suppliers
      match:
        - company_no       # SMALLINT and BIGINT
        - supplier_code    # CHAR(10) and VARCHAR(20)
        - depot_no         # text such as '007' and INT
      take: supplier_key
  - name: work
    write: {connection: dw, table: work_invoice}
  - name: matched
    show: 10

after:
  - connection: dw
    sql: |
      DELETE FROM supplier_total;
      INSERT INTO supplier_total SELECT supplier_key, SUM(amount) FROM work_invoice GROUP BY supplier_key;
      DROP TABLE work_invoice;

on_failure:
  - {connection: dw, sql: DROP TABLE IF EXISTS work_invoice}
