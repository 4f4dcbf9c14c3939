description: List the rows and the values in which two outputs differ, and their totals.

steps:
  # Each side is read in its own spelling, so that only values count.
  - name: old file
    read:
      file: ${old}
      decimal_separator: ","
      date_format: dd.MM.yyyy
      null_values: "NULL"
      types: {InvoiceNo: int, Customer: text, Issued: date, Amount: "decimal(12,2)"}
  - select: [{invoice_no: InvoiceNo}, {customer: Customer}, {issued_on: Issued}, {amount: Amount}]
  - name: old side
    derive: {side: "'old'"}
  - read:
      file: ${new}
      types: {invoice_no: int, customer: text, issued_on: date, amount: "decimal(12,2)"}
  - name: new side
    derive: {side: "'new'"}
  - name: both
    union: [old side, new side]

  - aggregate: {by: side, compute: {invoices: COUNT(*), amount: SUM(amount)}}
  - sort: side desc
  - write: {file: work/totals.csv}

  # One row for each key and column, with the two sides next to each other.
  - input: both
    derive: {copies: "COUNT(*) OVER (PARTITION BY side, invoice_no)"}
  - unpivot: {columns: [copies, customer, issued_on, amount], name: field, value: content}
  - pivot: {by: [invoice_no, field], column: side, values: [old, new], compute: MAX(content)}
  - filter: old IS DISTINCT FROM new

  # A row that one side lacks or repeats is one difference, not one for each column.
  - derive: {is_unpaired: "MAX(CASE WHEN field = 'copies' THEN 1 ELSE 0 END) OVER (PARTITION BY invoice_no)"}
  - filter: field = 'copies' OR is_unpaired = 0
  - select: [invoice_no, field, old, new]
  - sort: [invoice_no, field]
  - write: {file: work/differences.csv}
