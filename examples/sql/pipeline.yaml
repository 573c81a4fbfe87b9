# A Flink SQL query over the result of a join.
tables:
  trades: {file: ../files/trades.csv}
  quotes: {file: ../files/quotes.csv}
  priced:
    asof: {left: trades, right: quotes, on: time, by: ticker}
  lifted:
    sql: |
      SELECT ticker, SUM(quantity) AS volume, COUNT(*) FILTER (WHERE price >= ask) AS at_the_ask
      FROM priced
      GROUP BY ticker
      ORDER BY volume DESC
outputs:
  lifted: {file: "-"}
