# A training set: each payment with the risk scores that were known when it was made.
tables:
  payments: {file: payments.csv}
  cards: {file: cards.csv}
  shops: {file: shops.csv}
  features:
    asof:
      left: payments
      on: ts
      right:
        - {table: cards, by: card, right-on: day, known-at: loaded, tolerance: 7d}
        - {table: shops, by: shop}
    select: [id, amount, risk_cards, risk_shops]
outputs:
  features: {file: "-"}
