# Fifteen-minute bars for each instrument.
tables:
  trades: {file: trades.csv}
  bars:
    resample:
      from: trades
      on: ts
      every: 15min
      by: ric
      aggregate: {open: first(px), high: max(px), low: min(px), close: last(px), volume: sum(size)}
outputs:
  bars: {file: "-"}
