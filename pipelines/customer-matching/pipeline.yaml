description: Find each order's customer by VAT number or else by spelling, and list the rest for review.

params:
  setup: setup.sql
  url: jdbc:h2:./work/warehouse;DATABASE_TO_LOWER=TRUE
  user: {default: null}
  password: {default: null}
  orders: orders.csv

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
  - name: orders
    read:
      file: ${orders}

  - name: by_number
    lookup: {from: customers, match: vat_no, take: customer_key, missing: redirect}

  - name: by_spelling
    input: by_number.missing
    lookup:
      from: customers
      match: [country, name ~ full_name, street ~ address]
      take: customer_key
      missing: redirect

  - name: matched
    union: [by_number, by_spelling]
  - select: [order_no, name, customer_key]
  - write: {file: work/matched.csv}

  - name: candidates
    input: by_spelling.missing
    lookup:
      from: customers
      match: [country, name ~ full_name, street ~ address]
      take: [customer_key, full_name, address]
      similarity: similarity
      confidence: confidence
      top: 3
      missing: keep
  - write: {file: work/review.xlsx, sheet: Review}
