package dev.tenon.benchmarks.asof;

import java.time.Instant;
import java.util.SplittableRandom;

/**
 * The rows of the tape: one trade and five quotes for each millisecond of event time, each up to a
 * second out of order. The first quotes go through all the symbols in turn; the other rows take one
 * at random. Every run has the same rows.
 */
final class Ticks {
  static final int ROWS_PER_TRADE = 6;
  static final long START = Instant.parse("2024-01-02T09:00:00Z").toEpochMilli();
  static final int DISORDER_MILLIS = 1000;
  static final int STRETCH_MILLIS = 100;

  /** Takes rows. A trade's id is its number over {@link #ROWS_PER_TRADE}. */
  interface Reader {
    void row(long number, boolean isTrade, long time, int symbol);
  }

  private Ticks() {}

  /** Reads the stretch that begins this many milliseconds after the start. */
  static void read(long first, int symbols, Reader reader) {
    SplittableRandom random = new SplittableRandom(first);
    long end = (first + STRETCH_MILLIS) * ROWS_PER_TRADE;
    for (long row = first * ROWS_PER_TRADE; row < end; row++) {
      long time = START + row / ROWS_PER_TRADE - random.nextInt(DISORDER_MILLIS);
      boolean isTrade = row % ROWS_PER_TRADE == 0;
      long quote = row - row / ROWS_PER_TRADE - 1;
      reader.row(
          row, isTrade, time, !isTrade && quote < symbols ? (int) quote : random.nextInt(symbols));
    }
  }

  static void readUpTo(long millis, int symbols, Reader reader) {
    for (long first = 0; first <= millis; first += STRETCH_MILLIS) {
      read(first, symbols, reader);
    }
  }

  /** Quotes of one symbol and time are equal, since Flink SQL takes whichever came last. */
  static double bid(long time, int symbol) {
    return (time + symbol) % 10_000 / 4.0;
  }

  /** How many trades there are until every symbol has had a quote. */
  static long openingTrades(int symbols) {
    return (long) symbols / (ROWS_PER_TRADE - 1) + DISORDER_MILLIS;
  }
}
