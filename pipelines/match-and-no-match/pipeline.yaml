description: Find who first borrowed each tool, and list the tools that nobody has borrowed.

params:
  tools: tools.csv
  out: work
  setup: setup.sql
  url: jdbc:h2:./work/warehouse;DATABASE_TO_LOWER=TRUE
  user: {default: null}
  password: {default: null}

connections:
  dw:
    url: ${url}
    user: ${user}
    password: ${password}

before:
  - {connection: dw, file: "${setup}"}

references:
  loans:
    connection: dw
    query: SELECT l.tool, l.lent_on, b.name FROM loan l JOIN borrower b ON b.id = l.borrower_id

steps:
  - name: tools
    read:
      file: ${tools}
  - name: loan
    lookup:
      from: loans
      match: Tool Name = tool
      take: {First Borrower: name}
      multiple: first
      order_by: lent_on
      missing: redirect

  - count: borrowed
  - name: borrowed
    show: 10
  - write:
      file: ${out}/borrowed.csv

  - input: loan.missing
    count: never_borrowed
  - name: never borrowed
    show: 10
  - write:
      file: ${out}/never_borrowed.csv

after:
  - connection: dw
    sql: UPDATE loan_summary SET borrowed = :borrowed, never_borrowed = :never_borrowed
