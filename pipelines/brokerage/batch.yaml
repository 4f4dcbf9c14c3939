description: Load one batch.

include: shared.yaml

params:
  batch: {type: int}

run:
  # The sender writes this file last.
  - {wait_for: "${inbox}/batch-${batch}/batch.txt", timeout: 30m}
  - header.yaml
  - customers.yaml
  - accounts.yaml
  - {file: securities.yaml, when: ":has_securities"}
  - trades.yaml
  - balances.yaml
  - log.yaml
