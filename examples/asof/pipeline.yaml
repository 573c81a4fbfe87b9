# Each trade with the quote that stood when it was made, if that was at most two seconds old.
tables:
  trades: {file: trades.csv}
  quotes: {file: quotes.csv}
  priced:
    asof: {left: trades, right: quotes, on: ts, by: ric, tolerance: 2s, matched-time: quoted}
outputs:
  priced: {file: "-"}
