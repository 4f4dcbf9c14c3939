description: Report the shares that each account holds, with a column for each sector.

include: shared.yaml

steps:
  - read: {connection: dw, table: fact_trade}
  - lookup: {from: securities, match: security_key, take: sector}
  - pivot: {by: account_no, column: sector, values: [{energy: EN}, {food: FD}, {transport: TR}], compute: SUM(quantity)}
  - sort: account_no
  - write: {file: work/holdings.csv}
