# A trading desk's two joins. `tenon demo` runs this file on generated data.
name: trading
kafka:
  bootstrap.servers: ${KAFKA:localhost:9092}

tables:
  # With a key, a topic is a changing table: each record replaces the row with its key.
  prices:
    kafka: prices
    format: avro
    schema: prices.avsc
    key: ric
  orders:
    kafka: orders
    format: json
    columns: {orderId: BIGINT, ric: STRING, quantity: INT}
    key: orderId
  # A view: when a price ticks, each order on it is sent again.
  order_prices:
    join: {left: orders, right: prices, on: ric, how: left}

  # Without a key, a topic is a log.
  trades: {kafka: trades, format: avro, schema: trades.avsc, time: ts, lateness: 2s}
  quotes: {kafka: quotes, format: avro, schema: quotes.avsc, time: ts, lateness: 2s}
  # Each trade with the quote that stood when it was made.
  priced:
    asof: {left: trades, right: quotes, on: ts, by: ric, tolerance: 1min}

outputs:
  order_prices: {kafka: order-prices, format: json}
  priced: {kafka: priced, format: avro}

# Clients may join their own temporary tables to these while the job runs.
sessions:
  joinable: [prices]
