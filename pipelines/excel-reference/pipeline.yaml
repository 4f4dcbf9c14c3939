description: Two pipelines look up in one workbook, which is parsed once.

params:
  workbook: rooms.xlsx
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
  rooms:
    file: ${workbook}
    sheet: Rooms
    cache:
      file: ${out}/rooms.parquet
      max_age: 12h

run: [bookings.yaml, repairs.yaml]
