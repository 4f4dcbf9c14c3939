description: Load trades, provided that the file agrees with its trailer.

include: shared.yaml

references:
  trailer:
    file: ${inbox}/batch-${batch}/trades.txt
    lines: ^T
    delimiter: "|"
    columns: [kind, stated_rows, stated_value]

steps:
  - name: trades
    read:
      file: ${inbox}/batch-${batch}/trades.txt
      lines: ^D
      delimiter: "|"
      columns: [kind, trade_no, traded_on, account_no, symbol, quantity, price]
      types: {traded_on: date, quantity: int, price: decimal}
  - name: plausible
    assert:
      the price is positive: price > 0
      the trade is not in the future: traded_on <= :batch_day
    errors: redirect
    max_errors: 1
  - lookup: {from: accounts, match: account_no, take: customer_no}
  - name: customer on that day
    lookup:
      from: customers
      match: [customer_no, traded_on >= valid_from, traded_on < valid_to]
      take: customer_key
  - lookup: {from: securities, match: symbol, take: security_key}
  - count: trades
  - write: {connection: dw, table: fact_trade, mode: upsert, key: trade_no}

  - input: plausible.errors
    select: [trade_no, error]
  - count: rejected
  - write:
      file: work/rejected-${batch}.csv

  - input: trades
    aggregate: {compute: {kind: "'T'", n: COUNT(*), total: "COALESCE(SUM(quantity * price), 0)"}}
  - lookup: {from: trailer, match: kind, take: [stated_rows, stated_value]}
  - assert: {the trailer agrees: n = stated_rows AND total = stated_value}
