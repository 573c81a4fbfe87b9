package dev.tenon.jobs.file.infer;

import dev.tenon.schemas.text.TextHints;
import dev.tenon.schemas.text.TextProfile;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongFunction;

/**
 * What an input's text columns hold, each scanned once. It calls no other input while it holds its
 * lock, so inputs may ask each other for theirs.
 */
final class ColumnProfiles {
  /** One column's values, and the names of their places. */
  record Scanned(TextProfile profile, LongFunction<String> place) {}

  private record Key(int column, TextHints hints) {}

  private final PartLayout layout;
  private final Map<Key, Scanned> scanned = new HashMap<>();

  ColumnProfiles(PartLayout layout) {
    this.layout = layout;
  }

  /** Scans those that are not yet known, in one pass. */
  synchronized List<Scanned> of(int[] columns, IntFunction<TextHints> hints) {
    IntFunction<Key> key = column -> new Key(column, hints.apply(column));
    int[] unknown =
        Arrays.stream(columns).filter(column -> !scanned.containsKey(key.apply(column))).toArray();
    if (unknown.length > 0) {
      TypeScan scan = new TypeScan(layout, hints, unknown);
      for (int i = 0; i < unknown.length; i++) {
        scanned.put(key.apply(unknown[i]), new Scanned(scan.profile(i), scan::place));
      }
    }
    return Arrays.stream(columns).mapToObj(key).map(scanned::get).toList();
  }
}
