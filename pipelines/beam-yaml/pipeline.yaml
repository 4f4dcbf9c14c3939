# Beam YAML, not a Keyway pipeline file. README.md says how to run it.
providers:
  - type: remote
    config: {address: "{{ expansion_service }}"}
    transforms:
      Lookup: keyway:schematransform:lookup:v1

pipeline:
  transforms:
    - name: Sales
      type: Create
      config:
        elements:
          - {sale_no: 1, customer_name: Harbour Books, sku: B-1}
          - {sale_no: 2, customer_name: Quay Cycles, sku: t-7}
          - {sale_no: 3, customer_name: Quay Cycles, sku: B-1}
          - {sale_no: 4, customer_name: Harbour Books, sku: X-0}

    - name: Products
      type: Create
      config:
        elements:
          - {sku: B-1, product: Bookend}
          - {sku: T-7, product: Tent}

    # Looks up in a table, and adds the customers that it lacks.
    - name: Customer
      type: Lookup
      input: Sales
      config:
        connection:
          url: jdbc:h2:./work/warehouse;INIT=RUNSCRIPT FROM 'setup.sql'
        reference: {table: dim_customer}
        match: [customer_name]
        take: [customer_key]
        missing: insert
        insert:
          values: {is_inferred: "TRUE"}

    # Looks up in the rows of another transform.
    - name: Product
      type: Lookup
      input: {input: Customer, reference: Products}
      config:
        match: [sku]
        take: [product]
        ignore: [case]
        missing: redirect

    - name: Known
      type: WriteToJson
      input: Product.output
      config: {path: work/known.jsonl}

    - name: Unknown
      type: WriteToJson
      input: Product.missing
      config: {path: work/unknown.jsonl}
