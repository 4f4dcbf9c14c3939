description: Read the batch's day, and whether it brings a list of securities.

include: shared.yaml

steps:
  - read:
      file: ${inbox}/batch-${batch}/batch.txt
      types: {day: date, securities: boolean}
  - set: {batch_day: day, has_securities: securities}
