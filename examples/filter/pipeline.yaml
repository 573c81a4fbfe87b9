# Filters each input as it is read, joins, and computes a column afterwards.
tables:
  trades:
    file: ../files/trades.csv
    time: time
    time-range: ["2024-03-04 09:30:00", "2024-03-04 09:30:05"]
    where: quantity >= 500
  quotes:
    file: ../files/quotes.csv
    row-range: [0, 3]
  priced:
    asof: {left: trades, right: quotes, on: time, by: ticker}
    select: [time, ticker, price, "ROUND(price - (bid + ask) / 2, 3) AS slippage"]
outputs:
  priced: {file: "-"}
