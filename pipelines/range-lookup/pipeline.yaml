description: Price each parcel by its weight band, and by the tariff in force on its day.

params:
  parcels: parcels.csv
  out: work/priced.csv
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
  bands: {connection: dw, table: weight_band}
  tariffs: {connection: dw, table: tariff}

steps:
  - name: parcels
    read:
      file: ${parcels}
      types: {sent_on: date, kg: decimal}
  - name: band
    lookup:
      from: bands
      match: kg >= from_kg
      multiple: first
      order_by: from_kg desc
      take: band
  - name: tariff
    lookup:
      from: tariffs
      match: [band, sent_on >= valid_from, sent_on < valid_to]
      take: price
  - write:
      file: ${out}
  - name: priced
    show: 10
