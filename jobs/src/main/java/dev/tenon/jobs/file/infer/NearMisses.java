package dev.tenon.jobs.file.infer;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.discover.FilePiece;
import dev.tenon.jobs.file.discover.InputPart;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.values.TypeFamily;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds a key that fails to match only for letter case or outer spaces. It reads the first rows of
 * two inputs again, so that the join itself does no such work for each row.
 */
public final class NearMisses {
  private static final int ROWS = 200_000;
  private static final int LONGEST_KEY_BYTES = 200;

  /**
   * The texts in one input's key columns.
   *
   * @param label what messages call the input
   */
  public record Spellings(String label, Set<String> texts) {}

  private NearMisses() {}

  /** Of those key columns that have been found to be text. */
  public static Spellings read(
      String label, PartLayout layout, ColumnTypes types, Predicate<String> isKey) {
    Set<String> texts = new LinkedHashSet<>();
    int[] left = {ROWS};
    for (int number = 0; number < layout.parts().size() && left[0] > 0; number++) {
      InputPart part = layout.parts().get(number);
      boolean[] wanted = new boolean[part.schema().width()];
      for (int column = 0; column < layout.names().size(); column++) {
        Column own = layout.own(number, column);
        if (own != null && isKey.test(layout.names().get(column))) {
          Column typed = TypeScan.isUntyped(own) ? types.settledText(column) : own;
          wanted[layout.field(number, column)] =
              typed != null && TypeFamily.of(typed) == TypeFamily.TEXT;
        }
      }
      int[] fields = IntStream.range(0, wanted.length).filter(field -> wanted[field]).toArray();
      Iterator<FilePiece> pieces =
          fields.length == 0
              ? Collections.emptyIterator()
              : part.pieces(Part.RangeFilter.NONE).iterator();
      while (left[0] > 0 && pieces.hasNext()) {
        pieces
            .next()
            .visit(
                wanted,
                (row, mark) -> {
                  for (int field : fields) {
                    if (!row.isNullAt(field)
                        && Utf8View.lengthOf(row, field) <= LONGEST_KEY_BYTES) {
                      texts.add(row.getString(field).toString());
                    }
                  }
                  return --left[0] > 0;
                });
      }
    }
    return new Spellings(label, texts);
  }

  /** A warning about the first of one input's keys that the other has only in another spelling. */
  public static Optional<String> describe(Spellings unmatched, Spellings other) {
    Map<String, String> byFolded = new HashMap<>();
    other.texts.forEach(text -> byFolded.putIfAbsent(folded(text), text));
    return unmatched.texts.stream()
        .filter(text -> !other.texts.contains(text) && byFolded.containsKey(folded(text)))
        .findFirst()
        .map(
            text ->
                "the key %s in %s would match %s in %s but for letter case or outer spaces\n  to match them, select UPPER(TRIM(column)) from both tables in a pipeline"
                    .formatted(
                        UserException.quote(text),
                        unmatched.label,
                        UserException.quote(requireNonNull(byFolded.get(folded(text)))),
                        other.label));
  }

  /** Spreadsheets and web pages pad with no-break spaces too. */
  private static String folded(String text) {
    return TableSchema.folded(text.replace('\u00a0', ' '));
  }
}
