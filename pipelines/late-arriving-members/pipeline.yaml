description: Load sales, and add each customer that the dimension does not know yet.

params:
  sales: sales.csv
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

references:
  customers: {connection: dw, table: dim_customer}

steps:
  - name: sales
    read:
      file: ${sales}
      types: {amount: decimal}
  - name: customer
    lookup:
      from: customers
      match: customer_name
      take: customer_key
      missing: insert
      insert:
        values: {is_inferred: "TRUE"}
      defaults: {customer_key: -1}   # for a sale with no name
  - name: facts
    write: {connection: dw, table: fact_sale, mode: replace}
  - name: totals
    aggregate:
      by: [customer_key, customer_name]
      compute: {sales: COUNT(*), amount: SUM(amount)}
  - name: loaded
    show: 10
