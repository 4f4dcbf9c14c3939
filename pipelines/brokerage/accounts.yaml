description: Apply a feed of inserted, updated and deleted accounts.

include: shared.yaml

steps:
  - read:
      file: ${inbox}/batch-${batch}/accounts.csv
      types: {seq: int}
  - derive: {first_loaded: ":batch_day"}
  - write:
      connection: dw
      table: dim_account
      mode: upsert
      key: account_no
      order_by: seq
      delete_when: op = 'D'
      insert_only: first_loaded
