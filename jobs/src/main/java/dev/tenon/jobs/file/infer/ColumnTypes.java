package dev.tenon.jobs.file.infer;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.ReadOptions;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.text.Punctuation;
import dev.tenon.schemas.text.TextHints;
import dev.tenon.schemas.text.TextProfile;
import dev.tenon.schemas.text.Typing;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.CommonType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * Gives each column of an input its type: the user's, the files' own, or the one that fits its
 * text.
 */
public final class ColumnTypes {
  private final PartLayout layout;
  private final ReadOptions options;
  private final TextHints hints;
  private final Map<Integer, LogicalType> declared = new HashMap<>();
  private final Map<Integer, Column> settledText = new HashMap<>();

  public ColumnTypes(String label, PartLayout layout, ReadOptions options) {
    this.layout = layout;
    this.options = options;
    this.hints =
        new TextHints(
            options.timeFormat(),
            options.zone(),
            layout.parts().stream()
                .map(part -> part.content().punctuation())
                .reduce(Punctuation.UNKNOWN, Punctuation::and));
    TableSchema names = TableSchema.of(label, layout.names().stream().map(Column::unread).toList());
    // A command's types are for all its inputs, so a name may be missing from this one.
    options
        .types()
        .forEach(
            (name, type) ->
                names.find(name).ifPresent(column -> declared.put(column, type.copy(true))));
  }

  /** The columns. Text is scanned for those that need a type, unless that has been done. */
  public synchronized List<Column> columns(IntFunction<Typing> asked) throws IOException {
    int width = layout.names().size();
    IntFunction<Typing> typing =
        column ->
            isDeclared(column) || !typedSources(column).isEmpty()
                ? Typing.ALWAYS
                : asked.apply(column);
    IntPredicate typed = column -> typing.apply(column) != Typing.NEVER;
    settle(
        IntStream.range(0, width)
            .filter(
                column -> !settledText.containsKey(column) && hasText(column) && typed.test(column))
            .toArray(),
        typing);
    return IntStream.range(0, width)
        .mapToObj(
            column ->
                typed.test(column) ? typed(column) : Column.unread(layout.names().get(column)))
        .toList();
  }

  /** How the text of a column was typed, if it has been. */
  public synchronized @Nullable Column settledText(int column) {
    return settledText.get(column);
  }

  public boolean isDeclared(int column) {
    return declared.containsKey(column);
  }

  /** Such a column is parsed as JSON when it is read, and not kept as text. */
  private boolean isDeclaredNested(int column) {
    return isDeclared(column) && !requireNonNull(declared.get(column)).getChildren().isEmpty();
  }

  private boolean hasText(int column) {
    return IntStream.range(0, layout.parts().size())
            .mapToObj(part -> layout.own(part, column))
            .anyMatch(own -> own != null && TypeScan.isUntyped(own))
        || IntStream.range(0, layout.parts().size())
            .anyMatch(part -> layout.folder(part, column) != null)
        || typedSources(column).isEmpty();
  }

  private void settle(int[] columns, IntFunction<Typing> typing) throws IOException {
    IntPredicate plainText =
        column ->
            isDeclared(column)
                && (requireNonNull(declared.get(column)).is(LogicalTypeFamily.CHARACTER_STRING)
                    || isDeclaredNested(column));
    for (int column : Arrays.stream(columns).filter(plainText).toArray()) {
      settledText.put(
          column,
          new Column(
              layout.names().get(column),
              VarCharType.STRING_TYPE,
              new TextForm(
                  TextForm.Kind.DECLARED, false, new TimeFormat(null, false, options.zone()), "")));
    }
    int[] scanned = Arrays.stream(columns).filter(plainText.negate()).toArray();
    if (scanned.length == 0) {
      return;
    }
    TypeScan scan = new TypeScan(layout, hints, scanned);
    for (int i = 0; i < scanned.length; i++) {
      String name = layout.names().get(scanned[i]);
      LogicalType type = declared.get(scanned[i]);
      TextProfile profile = scan.profile(i);
      if (type != null) {
        settledText.put(scanned[i], profile.declared(name, type, scan::place));
      } else if (typing.apply(scanned[i]) != Typing.WHERE_CLEAR) {
        settledText.put(scanned[i], profile.column(name, scan::place));
      } else {
        settledText.put(scanned[i], profile.columnWhereClear(name, scan::place));
      }
    }
  }

  private Column typed(int column) {
    String name = layout.names().get(column);
    List<ColumnRef> sources = new ArrayList<>(typedSources(column));
    Column text = settledText.get(column);
    if (sources.isEmpty() && !isDeclaredNested(column)) {
      return requireNonNull(text);
    }
    LogicalType type = declared.get(column);
    if (type != null) {
      return Column.of(name, type);
    }
    if (text != null) {
      sources.add(new ColumnRef(TableSchema.of("the text parts", List.of(text)), 0));
    }
    return sources.size() == 1
        ? sources.get(0).column().named(name).nullable()
        : CommonType.of(name, sources, options.zone());
  }

  /** For each type that a file gives the column, the first such file. */
  private Collection<ColumnRef> typedSources(int column) {
    Map<Column, ColumnRef> sources = new LinkedHashMap<>();
    for (int part = 0; part < layout.parts().size(); part++) {
      Column own = layout.own(part, column);
      if (own != null && !TypeScan.isUntyped(own)) {
        sources.putIfAbsent(
            own,
            new ColumnRef(layout.parts().get(part).content().schema(), layout.field(part, column)));
      }
    }
    return sources.values();
  }
}
