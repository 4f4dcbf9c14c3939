description: The same load, with a stored procedure in place of the INSERT.

include: pipeline.yaml

params:
  procedure: procedure-h2.sql

before:
  - {connection: dw, file: "${setup}"}
  - {connection: dw, file: "${procedure}"}

steps:
  - name: sales
    read:
      file: ${sales}
  - name: customer
    lookup:
      from: customers
      match: customer_name
      take: customer_key
      missing: insert
      insert:
        call: CALL add_customer(:customer_name)
      defaults: {customer_key: -1}
  - name: facts
    write: {connection: dw, table: fact_sale, mode: replace}
  - name: loaded
    show: 10
