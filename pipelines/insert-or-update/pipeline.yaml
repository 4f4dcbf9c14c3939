description: Bring the product table up to date with a price list.

params:
  price_list: price-list.csv
  day: {type: date, default: 2024-09-01}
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

steps:
  - name: price list
    read:
      file: ${price_list}
  - name: products
    write:
      connection: dw
      table: dim_product
      mode: upsert
      key: sku
      on_insert: {added_on: ":day"}
      on_update: {changed_on: ":day"}
