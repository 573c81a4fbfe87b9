package dev.tenon.jobs.file.infer;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.discover.InputPart;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.EpochEvidence;
import dev.tenon.schemas.text.Epochs;
import dev.tenon.schemas.text.Punctuation;
import dev.tenon.schemas.text.SampledType;
import dev.tenon.schemas.text.TextHints;
import dev.tenon.schemas.text.TextProfile;
import dev.tenon.schemas.text.Typing;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.CommonType;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.TypeFamily;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * Gives each column of an input its type: the user's, the files' own, or the one that fits its
 * text.
 */
public final class ColumnTypes {
  private static final int MOST_WARNINGS = 3;

  private final PartLayout layout;
  private final ReadOptions options;
  private final TextHints hints;
  private final TableSchema names;
  private final OtherInputs others;
  private final Consumer<String> warnings;
  private final ColumnProfiles profiles;
  private final Set<Integer> usedAsTimes = new HashSet<>();
  private final Map<Integer, List<EpochScan.Finding>> epochs = new HashMap<>();
  private final Map<Integer, LogicalType> declared = new HashMap<>();
  private final Map<Integer, Column> settledText = new HashMap<>();
  private final Map<Integer, ColumnProfiles.Scanned> settledFrom = new HashMap<>();
  private final Map<Integer, Map<Integer, List<String>>> categoriesOfPart = new HashMap<>();
  private final Set<Integer> warned = new HashSet<>();
  private boolean guessing;

  public ColumnTypes(
      String label,
      PartLayout layout,
      ReadOptions options,
      OtherInputs others,
      Consumer<String> warnings) {
    this.layout = layout;
    this.others = others;
    this.warnings = warnings;
    this.profiles = new ColumnProfiles(layout);
    this.options = options;
    this.hints =
        new TextHints(
            options.timeFormat(),
            options.zone(),
            layout.parts().stream()
                .map(part -> part.content().punctuation())
                .reduce(Punctuation.UNKNOWN, Punctuation::and));
    this.names = TableSchema.of(label, layout.names().stream().map(Column::unread).toList());
    // A command's types are for all its inputs, so a name may be missing from this one.
    options
        .types()
        .forEach(
            (name, type) ->
                names.find(name).ifPresent(column -> declared.put(column, type.copy(true))));
  }

  /** The columns. Text is scanned for those that need a type, unless that has been done. */
  public synchronized List<Column> columns(IntFunction<Typing> asked) {
    int width = layout.names().size();
    for (int column = 0; column < width; column++) {
      LogicalType type = declared.get(column);
      boolean time =
          type == null
              ? asked.apply(column) == Typing.AS_TIME
              : type.is(LogicalTypeFamily.DATETIME);
      if (time && usedAsTimes.add(column)) {
        settledText.remove(column);
      }
    }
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
    usedAsTimes.forEach(column -> EpochScan.refuseMixed(epochs(column)));
    return IntStream.range(0, width)
        .mapToObj(
            column ->
                typed.test(column)
                    ? withCategories(column, placed(column, typed(column)))
                    : Column.unread(layout.names().get(column)))
        .toList();
  }

  /** The units of a column that is used as a time, if its plain numbers look like epochs. */
  public synchronized List<EpochScan.Finding> epochs(int column) {
    if (isDeclared(column)
        || !usedAsTimes.contains(column)
        || Epochs.isFormat(options.timeFormat())) {
      return List.of();
    }
    return epochs.computeIfAbsent(
        column,
        unknown -> {
          List<EpochScan.Finding> findings = new ArrayList<>(EpochScan.ofStored(layout, column));
          Column text = settledText.get(column);
          if (text != null && TypeFamily.of(Comparison.withoutTotal(text)) == TypeFamily.NUMBER) {
            ColumnProfiles.Scanned scanned = requireNonNull(settledFrom.get(column));
            for (EpochEvidence.Example example : scanned.profile().epochs().examples()) {
              findings.add(
                  new EpochScan.Finding(
                      text.name(), example, () -> scanned.place().apply(example.at())));
            }
          }
          return findings;
        });
  }

  /** Whether the dates in a column have the day first, if it has text that shows it. */
  public @Nullable Boolean dayFirst(String name) {
    OptionalInt column = names.find(name);
    return column.isEmpty()
        ? null
        : profiles
            .of(new int[] {column.getAsInt()}, any -> hints.withoutEpochs())
            .get(0)
            .profile()
            .dayFirst();
  }

  /**
   * Lets types come from samples, which whoever reads the input must then check; or forgets those
   * that did. Declared types are checked row by row, and such reading checks no samples.
   */
  public synchronized void guess(boolean allowed) {
    guessing =
        allowed
            && declared.keySet().stream()
                .allMatch(
                    column ->
                        requireNonNull(declared.get(column))
                            .is(LogicalTypeFamily.CHARACTER_STRING));
    if (!guessing) {
      settledText.keySet().removeIf(column -> guessOf(column) != null);
      settledFrom.keySet().retainAll(settledText.keySet());
      epochs.clear();
    }
  }

  /** Null unless the column's type is from a sample. */
  public synchronized @Nullable SampledType guessOf(int column) {
    ColumnProfiles.Scanned from = settledFrom.get(column);
    return from == null ? null : from.guess();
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

  private void settle(int[] columns, IntFunction<Typing> typing) {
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
    IntFunction<TextHints> reading =
        column -> usedAsTimes.contains(column) ? hints : hints.withoutEpochs();
    Optional<List<ColumnProfiles.Scanned>> sample =
        guessing && scanned.length > 0
            ? profiles.sample(scanned, reading, usedAsTimes::contains)
            : Optional.empty();
    List<ColumnProfiles.Scanned> found = sample.orElseGet(() -> profiles.of(scanned, reading));
    for (int i = 0; i < scanned.length; i++) {
      settledFrom.put(scanned[i], found.get(i));
      settledText.put(scanned[i], settle(scanned[i], found.get(i), typing.apply(scanned[i])));
    }
  }

  private Column settle(int column, ColumnProfiles.Scanned scanned, Typing typing) {
    String name = layout.names().get(column);
    TextProfile profile = scanned.profile();
    Boolean dayFirst = profile.isOrderOpen() ? others.dayFirst(name) : null;
    if (dayFirst != null) {
      profile = profile.assumingDayFirst(dayFirst);
    }
    LogicalType type = declared.get(column);
    if (type != null) {
      return profile.declared(name, type, scanned.place());
    }
    Column typed =
        typing == Typing.WHERE_CLEAR
            ? profile.columnWhereClear(name, scanned.place())
            : profile.column(name, scanned.place());
    TextForm form = requireNonNull(typed.text());
    form = form.withAdvice(options.advise(form.advice()));
    if (form.kind() == TextForm.Kind.TEXT && form.total() != null && warned.add(column)) {
      warnings.accept(
          "column %s is text only for its last row: %s\n  against a key or time that is all numbers or times it compares by value, and that row matches nothing"
              .formatted(UserException.quote(name), form.whyText()));
    } else if (form.kind() == TextForm.Kind.TEXT
        && profile.hasFewStrays()
        && warned.size() < MOST_WARNINGS
        && warned.add(column)) {
      warnings.accept(
          "column %s is text, although it mostly holds numbers or times: %s\n  %s"
              .formatted(UserException.quote(name), form.whyText(), form.advice()));
    }
    return new Column(name, typed.type(), form);
  }

  /**
   * A side with a zone of its own has instants where it is compared, so that both sides may have
   * one.
   */
  private Column placed(int position, Column column) {
    boolean zoneless =
        column.type() instanceof TimestampType
            || (column.type() instanceof DateType && usedAsTimes.contains(position));
    if (!zoneless
        || options.side() == null
        || !options.side().hasOwnZone()
        || !others.meet(column.name())) {
      return column;
    }
    int precision = column.type() instanceof TimestampType time ? time.getPrecision() : 3;
    return new Column(column.name(), new LocalZonedTimestampType(precision), column.text());
  }

  /** The list is that of the first file, since thousands may each have a long one. */
  private Column withCategories(int position, Column column) {
    if (!(column.provenance().form() instanceof Provenance.Categories unlisted)) {
      return column;
    }
    int part =
        IntStream.range(0, layout.parts().size())
            .filter(i -> layout.field(i, position) >= 0)
            .findFirst()
            .orElseThrow();
    InputPart first = layout.parts().get(part);
    try {
      Map<Integer, List<String>> lists = categoriesOfPart.get(part);
      if (lists == null) {
        lists = first.content().categories();
        categoriesOfPart.put(part, lists);
      }
      return column.withForm(
          new Provenance.Categories(
              lists.getOrDefault(layout.field(part, position), List.of()),
              unlisted.ordered(),
              unlisted.metadata()));
    } catch (IOException e) {
      throw first.file().location().unreadable(e);
    }
  }

  /** A file's own numbers as the instants that they count. */
  private static ColumnRef counted(ColumnRef source, String format) {
    EpochUnit unit = Epochs.unitOf(format);
    boolean whole = source.column().type().is(LogicalTypeFamily.INTEGER_NUMERIC);
    LogicalType type =
        new LocalZonedTimestampType(unit == null || !whole ? 9 : Math.max(3, 3 * unit.ordinal()));
    return TypeFamily.of(source.column()) == TypeFamily.NUMBER
        ? new ColumnRef(
            TableSchema.of(
                source.table().label(), List.of(Column.of(source.column().name(), type))),
            0)
        : source;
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
    String format = options.timeFormat();
    if (format != null && Epochs.isFormat(format) && usedAsTimes.contains(column)) {
      sources.replaceAll(source -> counted(source, format));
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
            own, new ColumnRef(layout.parts().get(part).schema(), layout.field(part, column)));
      }
    }
    return sources.values();
  }
}
