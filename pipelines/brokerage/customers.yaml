description: Keep each customer's versions, from an XML log of actions.

include: shared.yaml

steps:
  - read:
      file: ${inbox}/batch-${batch}/customers.xml
      records: /Actions/Action/Customer
      fields: {action: ../@type, seq: ../@seq, acted_on: ../@on, customer_no: "@no", name: Name, city: Address/City, tier: "@tier"}
      types: {seq: int, acted_on: date}
  - write:
      connection: dw
      table: dim_customer
      mode: history
      key: customer_no
      track: {except: [name]}
      effective: acted_on
      order_by: seq
      delete_when: action = 'LEAVE'
      valid_from: valid_from
      valid_to: valid_to
