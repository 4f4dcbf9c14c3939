description: Load shipments before their carriers are known, and repair them afterwards.

params:
  shipments: shipments.csv
  carriers: carriers.csv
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
  carriers: {connection: dw, table: dim_carrier}

run: [load-shipments.yaml, load-carriers.yaml, repair.yaml]
