description: Build the warehouse from its history, and then load two daily batches.

include: shared.yaml

run:
  - {connection: dw, file: "${setup}"}
  - {file: batch.yaml, params: {batch: 1}}
  - {file: batch.yaml, params: {batch: 2}}
  - {file: batch.yaml, params: {batch: 3}}
  - holdings.yaml
