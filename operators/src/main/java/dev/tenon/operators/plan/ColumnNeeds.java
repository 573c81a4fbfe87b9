package dev.tenon.operators.plan;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.Typing;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which columns of a table are used, and how much each needs a type. Finding the type of a text
 * column costs a pass over its file, and may refuse ambiguous values. A name that the table does
 * not have is harmless.
 */
public final class ColumnNeeds {
  /** No column is used. */
  public static final ColumnNeeds NONE = new ColumnNeeds(Map.of(), null);

  private final Map<String, Typing> byName;
  private final @Nullable Typing ofAll;

  private ColumnNeeds(Map<String, Typing> byName, @Nullable Typing ofAll) {
    this.byName = byName;
    this.ofAll = ofAll;
  }

  /** Every column is used. */
  public static ColumnNeeds all(Typing typing) {
    return new ColumnNeeds(Map.of(), typing);
  }

  public static ColumnNeeds of(Collection<String> columns, Typing typing) {
    Map<String, Typing> byName = new HashMap<>();
    columns.forEach(column -> byName.put(TableSchema.folded(column), typing));
    return new ColumnNeeds(byName, null);
  }

  public boolean uses(String column) {
    return ofAll != null || byName.containsKey(TableSchema.folded(column));
  }

  /** Whether the column is asked for by its name, and not only as one of all. */
  public boolean names(String column) {
    return byName.containsKey(TableSchema.folded(column));
  }

  public boolean hasTimes() {
    return byName.containsValue(Typing.AS_TIME);
  }

  public Typing typing(String column) {
    return requireNonNullElse(ofAll, Typing.NEVER)
        .orMore(byName.getOrDefault(TableSchema.folded(column), Typing.NEVER));
  }

  public ColumnNeeds and(ColumnNeeds other) {
    Map<String, Typing> both = new HashMap<>(byName);
    other.byName.forEach((name, typing) -> both.merge(name, typing, Typing::orMore));
    return new ColumnNeeds(
        both, ofAll == null ? other.ofAll : ofAll.orMore(requireNonNullElse(other.ofAll, ofAll)));
  }

  /** Adds columns that are compared or computed with. */
  public ColumnNeeds andTyped(Collection<String> columns) {
    return and(of(columns, Typing.ALWAYS));
  }

  /** Adds columns that are used as times. All that one step names so must count in one unit. */
  public ColumnNeeds andTimes(Collection<String> columns) {
    return and(of(columns, Typing.AS_TIME));
  }

  /** Adds what each name would be without a suffix that a step may have given it. */
  public ColumnNeeds andWithout(String suffix) {
    String end = TableSchema.folded(suffix);
    return andStems(
        name ->
            name.endsWith(end) ? IntStream.of(name.length() - end.length()) : IntStream.empty());
  }

  /** Adds what each name would be without any ending that starts with an underscore. */
  public ColumnNeeds andWithoutEndings() {
    return andStems(name -> IntStream.range(1, name.length()).filter(i -> name.charAt(i) == '_'));
  }

  private ColumnNeeds andStems(Function<String, IntStream> lengths) {
    Map<String, Typing> all = new HashMap<>(byName);
    byName.forEach(
        (name, typing) ->
            lengths
                .apply(name)
                .mapToObj(length -> TableSchema.folded(name.substring(0, length)))
                .forEach(stem -> all.merge(stem, typing, Typing::orMore)));
    return new ColumnNeeds(all, ofAll);
  }
}
