package dev.tenon.jobs.file.text;

import dev.tenon.jobs.file.format.InParallel;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Finds where a CSV file can be cut. A line break ends a record only outside quotes, and only the
 * text before it can say whether it is. So every stretch is scanned at once on the guess that it
 * starts outside, and again, in order, where the one before it proves that guess wrong.
 */
final class CsvCuts {
  private static final long QUOTES = Words.of('"');
  private static final int BUFFER_BYTES = 64 << 10;

  private CsvCuts() {}

  /** Offsets at which records start, from {@code start} to {@link TextFile#END}. */
  static List<Long> of(TextFile text, CsvDialect dialect, long start, long pieceBytes)
      throws IOException {
    List<Long> lines = text.cuts(start, pieceBytes);
    if (lines.size() == 2 || !dialect.quoting()) {
      return lines;
    }
    List<Boolean> guessed =
        InParallel.map(
            lines.size() - 2,
            i -> endsInQuotes(text, dialect, lines.get(i), lines.get(i + 1), false));
    List<Long> cuts = new ArrayList<>(List.of(start));
    boolean inQuotes = false;
    for (int i = 0; i < guessed.size(); i++) {
      inQuotes =
          inQuotes
              ? endsInQuotes(text, dialect, lines.get(i), lines.get(i + 1), true)
              : guessed.get(i);
      if (!inQuotes) {
        cuts.add(lines.get(i + 1));
      }
    }
    cuts.add(TextFile.END);
    return cuts;
  }

  private static boolean endsInQuotes(
      TextFile text, CsvDialect dialect, long start, long end, boolean startsInQuotes)
      throws IOException {
    // The first two bytes of the buffer are the last two of the text before it.
    byte[] bytes = new byte[2 + BUFFER_BYTES + Long.BYTES];
    bytes[1] = '\n';
    boolean inQuotes = startsInQuotes;
    int closedAt = -1;
    try (InputStream in = text.file().read(start, end)) {
      for (int count; (count = in.readNBytes(bytes, 2, BUFFER_BYTES)) > 0; ) {
        Arrays.fill(bytes, 2 + count, 2 + count + Long.BYTES, (byte) 0);
        for (int word = 2; word < 2 + count; word += Long.BYTES) {
          for (long found = Words.matches(Words.at(bytes, word), QUOTES);
              found != 0;
              found &= found - 1) {
            int at = word + Words.first(found);
            if (inQuotes) {
              inQuotes = false;
              closedAt = at;
            } else {
              inQuotes = closedAt == at - 1 || startsField(bytes, at, dialect);
            }
          }
        }
        System.arraycopy(bytes, count, bytes, 0, 2);
        closedAt -= count;
      }
    }
    return inQuotes;
  }

  private static boolean startsField(byte[] bytes, int at, CsvDialect dialect) {
    byte before = bytes[at - 1];
    return before == dialect.delimiter()
        || before == '\n'
        || before == '\r'
        || (dialect.spaced() && before == ' ' && bytes[at - 2] == dialect.delimiter());
  }
}
