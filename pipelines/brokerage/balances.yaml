description: Carry each account's cash balance on through the days of the batch.

include: shared.yaml

steps:
  - read:
      file: ${inbox}/batch-${batch}/cash.json
      records: movements
      types: {booked_on: date, amount: decimal}
  - aggregate: {by: [account_no, booked_on], compute: {movement: SUM(amount)}}
  - derive:
      first_day: MIN(booked_on) OVER (PARTITION BY account_no)
      moved: SUM(movement) OVER (PARTITION BY account_no ORDER BY booked_on)
  - name: opening balance
    lookup:
      from: balances
      match: [account_no, first_day > booked_on]
      multiple: last
      order_by: booked_on
      take: {opening: balance}
      missing: keep
      defaults: {opening: 0}
  - derive: {balance: opening + moved}
  - write: {connection: dw, table: fact_balance, mode: upsert, key: [account_no, booked_on]}
