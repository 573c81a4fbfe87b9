package dev.tenon.jobs.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.FileTable;
import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.jobs.pipeline.Step;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.sql.ExpressionText;
import dev.tenon.jobs.sql.SelectItem;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Concat;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out which text columns need a type: those that are compared, computed with or written to a
 * typed output. Finding a type costs a pass over the file, and may refuse ambiguous values.
 */
final class TypeDemand {
  /** Some columns of one table, by name. */
  static final class Names implements Predicate<String> {
    private final Set<String> names = new HashSet<>();
    private boolean all;

    @Override
    public boolean test(String column) {
      return all || names.contains(plain(column));
    }

    private void add(Collection<String> columns) {
      columns.forEach(column -> names.add(plain(column)));
    }

    private void add(Names other) {
      names.addAll(other.names);
      all |= other.all;
    }

    /** Adds what each name would be without a suffix that a step may have given it. */
    private void addStems(Function<String, Stream<String>> stems) {
      add(names.stream().flatMap(stems).toList());
    }

    private static String plain(String column) {
      return column.strip().toLowerCase(Locale.ROOT);
    }
  }

  private final Pipeline pipeline;
  private final Function<String, List<TableSchema>> untypedFiles;
  private final Map<String, Names> ofResult = new HashMap<>();
  private final Map<String, Names> ofStep = new HashMap<>();

  /**
   * @param typedOutputs the tables all of whose columns need types
   * @param untypedFiles the schemas of a file table's inputs before any type is inferred
   */
  TypeDemand(
      Pipeline pipeline,
      List<TableDefinition> tables,
      Set<String> typedOutputs,
      Function<String, List<TableSchema>> untypedFiles) {
    this.pipeline = pipeline;
    this.untypedFiles = untypedFiles;
    typedOutputs.forEach(table -> result(table).all = true);
    for (int i = tables.size() - 1; i >= 0; i--) {
      Names step = throughExpressions(tables.get(i));
      ofStep.put(tables.get(i).name(), step);
      passToInputs(tables.get(i), step);
    }
  }

  /** The columns of a file table, before its {@code select}, that need a type. */
  Predicate<String> of(String table) {
    return requireNonNull(ofStep.get(table));
  }

  private Names result(String table) {
    return ofResult.computeIfAbsent(table, name -> new Names());
  }

  private Names throughExpressions(TableDefinition table) {
    Names wanted = result(table.name());
    Names needed = new Names();
    if (table.where() != null) {
      needed.add(new ExpressionText(table.where().text()).names());
    }
    if (table.select().isEmpty()) {
      needed.add(wanted);
    }
    for (SelectItem item : SelectItem.of(table.select())) {
      if (item.isEverything()) {
        needed.add(wanted);
      } else if (wanted.test(item.name())) {
        needed.add(List.of(item.bareName()));
      }
      if (!item.isName()) {
        needed.add(new ExpressionText(item.expression().text()).names());
      }
    }
    return needed;
  }

  private void passToInputs(TableDefinition table, Names needed) {
    Step step = table.step();
    Names passed = new Names();
    if (!(step instanceof Step.Resampling)) {
      passed.add(needed);
    }
    if (step instanceof FileTable file) {
      needed.add(file.key());
      needed.add(Stream.ofNullable(file.time()).toList());
      // In a concatenation these meet columns of other names.
      needed.add(file.index());
      needed.add(Stream.ofNullable(file.series()).toList());
    } else if (step instanceof Step.Join join) {
      passed.addStems(name -> without(join.spec().suffix(), name));
      result(join.left()).add(join.spec().leftOn());
      result(join.right()).add(join.spec().rightOn());
    } else if (step instanceof Step.AsOfJoin join) {
      AsOf spec = join.spec();
      passed.addStems(name -> without(spec.suffix(), name));
      result(join.left())
          .add(Stream.concat(Stream.of(spec.leftOn()), spec.leftBy().stream()).toList());
      result(join.right())
          .add(Stream.concat(Stream.of(spec.rightOn()), spec.rightBy().stream()).toList());
    } else if (step instanceof Step.MergeInputs merge) {
      passed.addStems(
          name ->
              IntStream.range(1, name.length())
                  .filter(i -> name.charAt(i) == '_')
                  .mapToObj(i -> name.substring(0, i)));
      passed.add(merge.spec().key());
    } else if (step instanceof Step.ConcatInputs concat) {
      passed.all |= concat.spec().distinct() || concat.spec().backfill() == Concat.Backfill.TYPED;
      pipeline.withInputs(concat.inputs()).forEach(input -> addDeclared(input, passed));
    } else if (step instanceof Step.Resampling resampling) {
      passed.add(List.of(resampling.spec().on()));
      passed.add(resampling.spec().by());
      passed.add(
          resampling.spec().aggregates().stream()
              .flatMap(a -> Stream.ofNullable(a.column()))
              .toList());
    } else if (step instanceof Step.Query query) {
      passed.add(
          SqlToken.scan(query.sql().text()).stream()
              .filter(SqlToken::isName)
              .map(SqlToken::text)
              .toList());
    }
    for (String input : step.inputs()) {
      result(input).add(passed);
    }
  }

  /** Text that is appended to a column with a declared type must be checked against that type. */
  private void addDeclared(TableDefinition table, Names names) {
    Step step = table.step();
    if (step instanceof FileTable) {
      for (TableSchema schema : untypedFiles.apply(table.name())) {
        names.add(
            schema.columns().stream()
                .filter(
                    column ->
                        column.text() == null || column.text().kind() == TextForm.Kind.DECLARED)
                .map(Column::name)
                .toList());
      }
    }
    names.all |=
        step instanceof KafkaTable || step instanceof Step.Query || step instanceof Step.Resampling;
    names.add(
        SelectItem.of(table.select()).stream()
            .filter(item -> item.alias() != null || !item.isName())
            .map(SelectItem::name)
            .toList());
  }

  private static Stream<String> without(String suffix, String name) {
    String end = suffix.toLowerCase(Locale.ROOT);
    return name.endsWith(end)
        ? Stream.of(name.substring(0, name.length() - end.length()))
        : Stream.empty();
  }
}
