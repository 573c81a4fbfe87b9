package dev.tenon.jobs.file.infer;

import dev.tenon.schemas.text.SampledType;
import dev.tenon.schemas.text.TextHints;
import dev.tenon.schemas.text.TextProfile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What an input's text columns hold, each scanned once. It calls no other input while it holds its
 * lock, so inputs may ask each other for theirs.
 */
final class ColumnProfiles {
  /**
   * One column's values, and the names of their places.
   *
   * @param guess set if only a sample was read
   */
  record Scanned(TextProfile profile, LongFunction<String> place, @Nullable SampledType guess) {}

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
      TypeScan scan = new TypeScan(layout, hints, unknown, false);
      for (int i = 0; i < unknown.length; i++) {
        scanned.put(key.apply(unknown[i]), new Scanned(scan.profile(i), scan::place, null));
      }
    }
    return Arrays.stream(columns).mapToObj(key).map(scanned::get).toList();
  }

  /** From a sample, unless that leaves a column in doubt. */
  Optional<List<Scanned>> sample(
      int[] columns, IntFunction<TextHints> hints, IntPredicate usedAsTime) {
    TypeScan scan = new TypeScan(layout, hints, columns, true);
    List<Scanned> found = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      SampledType guess = SampledType.of(scan.profile(i), usedAsTime.test(columns[i]));
      if (guess == null && !scan.isTextFromStart(i)) {
        return Optional.empty();
      }
      found.add(new Scanned(scan.profile(i), scan::place, guess));
    }
    return Optional.of(found);
  }
}
