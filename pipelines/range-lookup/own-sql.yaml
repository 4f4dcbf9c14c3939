description: The same prices, from queries that bind each row's values.

include: pipeline.yaml

before:
  - {connection: dw, file: "${setup}"}

steps:
  - name: parcels
    read:
      file: ${parcels}
      types: {sent_on: date, kg: decimal}
  - name: band
    lookup:
      connection: dw
      query: |
        SELECT band FROM weight_band WHERE from_kg <= :kg
        ORDER BY from_kg DESC OFFSET 0 ROWS FETCH FIRST 1 ROWS ONLY
      take: band
  - name: tariff
    lookup:
      connection: dw
      query: |
        SELECT price FROM tariff
        WHERE band = :band AND valid_from <= :sent_on AND (valid_to > :sent_on OR valid_to IS NULL)
      take: price
  - write:
      file: ${out}
  - name: priced
    show: 10
