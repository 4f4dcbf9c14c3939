description: Record the batch with its counts.

include: shared.yaml

steps:
  - read:
      file: ${inbox}/batch-${batch}/batch.txt
  - derive: {batch_no: ":batch", batch_day: ":batch_day", trades: ":trades", rejected: ":rejected"}
  - write: {connection: dw, table: batch_log, mode: upsert, key: batch_no}
