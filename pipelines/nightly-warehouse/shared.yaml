description: What every file of the job includes.

params:
  day: {type: date, default: 2024-03-01, description: The business day to load.}
  inbox: {default: data, description: Holds a folder of exports for each day.}
  outbox: {default: work, description: Gets the rejected rows.}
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
  products: {connection: dw, table: dim_product}
