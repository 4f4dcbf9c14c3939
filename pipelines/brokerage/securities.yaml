description: Load securities with their companies, from one fixed-width file that has both.

include: shared.yaml

references:
  companies:
    file: ${inbox}/batch-${batch}/securities.dat
    lines: ^CMP
    widths: {kind: 3, company_no: 4, company: 20, sector: 2}

steps:
  - read:
      file: ${inbox}/batch-${batch}/securities.dat
      lines: ^SEC
      widths: {kind: 3, symbol: 6, company_no: 4, listed_on: 8}
  - lookup: {from: companies, match: company_no, take: [company, sector]}
  - write: {connection: dw, table: dim_security, mode: upsert, key: symbol}
