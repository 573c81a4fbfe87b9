# What our fills cost, by New York's trading day. side is 1 for a buy and -1 for a sale.
tables:
  fills: {file: fills.csv}
  quotes: {file: quotes.csv}
  prints: {file: prints.csv}
  mids:
    file: quotes.csv
    select: [ts, pair, (bid + ask) / 2 AS mid]
  quoted:
    asof: {left: fills, right: quotes, on: ts, by: pair, tolerance: 5s}
  marked:
    asof: {left: quoted, right: mids, on: ts, by: pair, horizons: [10s, 1min]}
  costs:
    window:
      left: marked
      right: prints
      on: ts
      by: pair
      from: -30s
      to: 30s
      aggregate:
        vwap: wmean(price, size)
    select:
      - ts
      - pair
      - px
      - qty
      - side * (px - (bid + ask) / 2) AS spread_paid
      - side * (mid_10s - px) AS markout_10s
      - side * (mid_1min - px) AS markout_1min
      - side * (px - vwap) AS slippage
  daily:
    resample:
      from: costs
      on: ts
      by: pair
      every: 1d
      timezone: America/New_York
      aggregate:
        open: first(px)
        close: last(px)
        qty: sum(qty)
        spread_paid: wmean(spread_paid, qty)
        markout_10s: wmean(markout_10s, qty)
        markout_1min: wmean(markout_1min, qty)
        slippage: wmean(slippage, qty)
outputs:
  daily: {file: "-"}
