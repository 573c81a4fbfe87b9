package dev.tenon.schemas.layout;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.CommonType;
import dev.tenon.schemas.values.TypeFamily;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The index of a concatenation.
 *
 * @param columns the result's index columns, which come first
 * @param positions for each input, where it has those columns
 */
record CommonIndex(Index index, List<Column> columns, List<List<Integer>> positions) {

  /**
   * Refuses indexes of different kinds or numbers of levels.
   *
   * @param taken the names of the inputs' other columns
   */
  static CommonIndex of(
      List<TableSchema> inputs,
      Set<String> taken,
      @Nullable ZoneId zone,
      Consumer<String> warnings) {
    TableSchema first = inputs.get(0);
    int depth = levels(first).size();
    for (TableSchema other : inputs) {
      if (levels(other).size() != depth) {
        throw mismatch(first, describe(first), other, describe(other));
      }
    }
    List<List<Integer>> positions = inputs.stream().map(CommonIndex::positions).toList();
    if (depth == 0) {
      return new CommonIndex(range(inputs, warnings), List.of(), positions);
    }
    List<Index.Level> levels = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int level = 0; level < depth; level++) {
      List<Index.Level> given = new ArrayList<>();
      List<ColumnRef> refs = new ArrayList<>();
      for (int input = 0; input < inputs.size(); input++) {
        given.add(levels(inputs.get(input)).get(level));
        refs.add(new ColumnRef(inputs.get(input), positions.get(input).get(level)));
      }
      requireOneKind(refs);
      Index.Level lead = given.get(0);
      boolean named =
          given.stream().allMatch(other -> other.named() && other.column().equals(lead.column()));
      String standIn = depth == 1 && !taken.contains("index") ? "index" : "level_" + level;
      Column column = CommonType.of(named ? lead.column() : standIn, refs, zone);
      boolean oneZone = given.stream().allMatch(other -> Objects.equals(other.zone(), lead.zone()));
      String shownIn = oneZone ? lead.zone() : "UTC";
      levels.add(
          new Index.Level(column.name(), named, Times.isZoned(column.type()) ? shownIn : null));
      columns.add(column);
    }
    return new CommonIndex(new Index.Levels(List.copyOf(levels)), columns, positions);
  }

  /** Where an input has its index columns. */
  static List<Integer> positions(TableSchema input) {
    return levels(input).stream().map(level -> input.position(level.column(), "index by")).toList();
  }

  private static List<Index.Level> levels(TableSchema input) {
    return input.index() instanceof Index.Levels index ? index.levels() : List.of();
  }

  private static Index range(List<TableSchema> inputs, Consumer<String> warnings) {
    TableSchema first = inputs.get(0);
    for (TableSchema other : inputs) {
      if (step(other) != step(first)) {
        warnings.accept(
            "the range index of %s has step %d and that of %s has step %d, so the result's starts at 0 with step 1"
                .formatted(first.label(), step(first), other.label(), step(other)));
        return Index.DEFAULT;
      }
    }
    return first.index();
  }

  private static long step(TableSchema input) {
    return input.index() instanceof Index.Range range ? range.step() : 1;
  }

  /** Untyped columns that differ would meet as text, but times and other labels are two kinds. */
  private static void requireOneKind(List<ColumnRef> level) {
    List<ColumnRef> known = level.stream().filter(ref -> hasKnownType(ref.column())).toList();
    for (ColumnRef other : known) {
      ColumnRef first = known.get(0);
      if ((TypeFamily.of(first.column()) == TypeFamily.TIME)
          != (TypeFamily.of(other.column()) == TypeFamily.TIME)) {
        throw mismatch(
            first.table(),
            "an index of " + first.column().typeName(),
            other.table(),
            "an index of " + other.column().typeName());
      }
    }
  }

  private static boolean hasKnownType(Column column) {
    return !TypeFamily.isEmpty(column) && !column.is(TextForm.Kind.UNREAD);
  }

  private static String describe(TableSchema input) {
    List<String> names =
        levels(input).stream().map(level -> UserException.quote(level.column())).toList();
    return names.isEmpty()
        ? "a range index"
        : "an index of %d %s (%s)"
            .formatted(
                names.size(), names.size() == 1 ? "level" : "levels", String.join(", ", names));
  }

  private static UserException mismatch(
      TableSchema a, String indexA, TableSchema b, String indexB) {
    return new UserException(
            "cannot concatenate %s, which has %s, and %s, which has %s"
                .formatted(a.label(), indexA, b.label(), indexB))
        .hint("give the inputs the same kind of index, with index: in a pipeline file");
  }
}
