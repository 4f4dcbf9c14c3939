include: connections.yaml
references:
  customers: {connection: db, table: customer}
  products: {connection: db, table: product}
  stores: {connection: db, table: store}
steps:
  - read: {file: sales.csv}
  - lookup: {from: customers, match: customer = code, take: customer_key, missing: insert}
  - lookup: {from: products, match: sku, take: product_key, missing: keep, defaults: {product_key: -1}}
  - lookup: {from: stores, match: [store, sold_on >= valid_from, sold_on < valid_to], take: store_key}
  - write: {connection: db, table: fact}
  - count: loaded
after:
  - connection: db
    sql: INSERT INTO audit (row_count) VALUES (:loaded)
