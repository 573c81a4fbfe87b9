# The step of pipeline.yaml over topics, with each payment answered at once.
name: ${NAME:fraud}
kafka:
  bootstrap.servers: ${KAFKA:localhost:9092}
tables:
  payments:
    kafka: ${NAME:fraud}.payments
    format: json
    columns: {id: INT, ts: TIMESTAMP(3), card: STRING, shop: STRING, amount: INT}
    time: ts
  cards:
    kafka: ${NAME:fraud}.cards
    format: json
    columns: {day: TIMESTAMP(3), card: STRING, loaded: TIMESTAMP(3), risk: INT}
    time: loaded
  shops:
    kafka: ${NAME:fraud}.shops
    format: json
    columns: {ts: TIMESTAMP(3), shop: STRING, risk: INT}
    time: ts
  features:
    asof:
      left: payments
      on: ts
      right:
        - {table: cards, by: card, right-on: day, known-at: loaded, tolerance: 7d}
        - {table: shops, by: shop}
      early: true
      key: id
    select: [id, amount, risk_cards, risk_shops]
outputs:
  features:
    kafka: ${NAME:fraud}.features
    format: json
