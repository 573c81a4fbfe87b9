package dev.tenon.benchmarks.asof;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Some joined trades from all through a run, which are checked against the tape afterwards. */
final class Sample {
  static final double NO_BID = -1;

  private static final int ONE_IN = 4096;

  private final Map<Long, Double> bids = new ConcurrentHashMap<>();

  private static final class Trade {
    final long id;
    final long time;
    long quoted = Long.MIN_VALUE;

    Trade(long id, long time) {
      this.id = id;
      this.time = time;
    }
  }

  void see(long id, double bid) {
    if (id % ONE_IN == 0 && bids.put(id, bid) != null) {
      throw new IllegalStateException("trade " + id + " was joined twice");
    }
  }

  /** Finds each trade's quote the slow way, and fails if the engine gave it another bid. */
  void check(int symbols) {
    long end =
        bids.keySet().stream().mapToLong(id -> id).max().orElseThrow() + Ticks.DISORDER_MILLIS;
    Map<Integer, List<Trade>> bySymbol = new HashMap<>();
    Ticks.readUpTo(
        end,
        symbols,
        (row, isTrade, time, symbol) -> {
          long id = row / Ticks.ROWS_PER_TRADE;
          if (isTrade && id % ONE_IN == 0 && bids.containsKey(id)) {
            bySymbol.computeIfAbsent(symbol, none -> new ArrayList<>()).add(new Trade(id, time));
          }
        });
    Ticks.readUpTo(
        end,
        symbols,
        (row, isTrade, time, symbol) -> {
          if (!isTrade) {
            for (Trade trade : bySymbol.getOrDefault(symbol, List.of())) {
              trade.quoted = time <= trade.time ? Math.max(trade.quoted, time) : trade.quoted;
            }
          }
        });
    bySymbol.forEach((symbol, trades) -> trades.forEach(trade -> check(trade, symbol)));
  }

  private void check(Trade trade, int symbol) {
    Double expected = trade.quoted == Long.MIN_VALUE ? NO_BID : Ticks.bid(trade.quoted, symbol);
    if (!expected.equals(bids.get(trade.id))) {
      throw new IllegalStateException(
          "trade %d has the bid %s, not %s".formatted(trade.id, bids.get(trade.id), expected));
    }
  }
}
