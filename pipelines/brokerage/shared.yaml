description: What every file of the job includes.

params:
  inbox: {default: data, description: Holds a folder for each batch.}
  setup: setup.sql
  url: jdbc:h2:./work/warehouse;DATABASE_TO_LOWER=TRUE
  user: {default: null}
  password: {default: null}

connections:
  dw:
    url: ${url}
    user: ${user}
    password: ${password}

references:
  customers: {connection: dw, table: dim_customer}
  accounts: {connection: dw, table: dim_account}
  securities: {connection: dw, table: dim_security}
  balances: {connection: dw, table: fact_balance}
