package dev.tenon.jobs.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.Typing;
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
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out which text columns need a type: those that are compared, computed with or written to a
 * typed output. Finding a type costs a pass over the file, and may refuse ambiguous values.
 */
final class TypeDemand {
  /** What the columns of one table need, by name. */
  private static final class Needs {
    private final Map<String, Typing> byName = new HashMap<>();
    private Typing ofAll = Typing.NEVER;

    Typing of(String column) {
      return ofAll.orMore(byName.getOrDefault(TableSchema.folded(column), Typing.NEVER));
    }

    void require(Collection<String> columns) {
      add(columns.stream(), Typing.ALWAYS);
    }

    void add(Stream<String> columns, Typing typing) {
      columns.forEach(column -> byName.merge(TableSchema.folded(column), typing, Typing::orMore));
    }

    void addForAll(Typing typing) {
      ofAll = ofAll.orMore(typing);
    }

    void add(Needs other) {
      other.byName.forEach((name, typing) -> byName.merge(name, typing, Typing::orMore));
      addForAll(other.ofAll);
    }

    /** Adds what each name would be without a suffix that a step may have given it. */
    void addStems(Function<String, Stream<String>> stems) {
      Map.copyOf(byName).forEach((name, typing) -> add(stems.apply(name), typing));
    }
  }

  private final Pipeline pipeline;
  private final Function<String, List<TableSchema>> untypedFiles;
  private final Map<String, Needs> ofResult = new HashMap<>();
  private final Map<String, Needs> ofStep = new HashMap<>();

  /**
   * @param outputs how much all columns of some tables need types
   * @param untypedFiles the schemas of a file table's inputs before any type is inferred
   */
  TypeDemand(
      Pipeline pipeline,
      List<TableDefinition> tables,
      Map<String, Typing> outputs,
      Function<String, List<TableSchema>> untypedFiles) {
    this.pipeline = pipeline;
    this.untypedFiles = untypedFiles;
    outputs.forEach((table, typing) -> result(table).addForAll(typing));
    for (int i = tables.size() - 1; i >= 0; i--) {
      Needs step = throughExpressions(tables.get(i));
      ofStep.put(tables.get(i).name(), step);
      passToInputs(tables.get(i).step(), step);
    }
  }

  /** What each column of a file table needs, before its {@code select}. */
  Function<String, Typing> of(String table) {
    return requireNonNull(ofStep.get(table))::of;
  }

  private Needs result(String table) {
    return ofResult.computeIfAbsent(table, name -> new Needs());
  }

  private Needs throughExpressions(TableDefinition table) {
    Needs wanted = result(table.name());
    Needs needed = new Needs();
    if (table.where() != null) {
      needed.require(new ExpressionText(table.where().text()).names());
    }
    if (table.select().isEmpty()) {
      needed.add(wanted);
    }
    for (SelectItem item : SelectItem.of(table.select())) {
      if (item.isEverything()) {
        needed.add(wanted);
      } else {
        needed.add(Stream.of(item.bareName()), wanted.of(item.name()));
      }
      if (!item.isName()) {
        needed.require(new ExpressionText(item.expression().text()).names());
      }
    }
    return needed;
  }

  private void passToInputs(Step step, Needs needed) {
    Needs passed = new Needs();
    List<String> shown = step.inputs();
    if (!(step instanceof Step.Resampling)) {
      passed.add(needed);
    }
    if (step instanceof FileTable file) {
      // In a concatenation it meets columns of other names.
      needed.add(Stream.ofNullable(file.series()), Typing.ALWAYS);
    } else if (step instanceof Step.Join join) {
      passed.addStems(name -> without(join.spec().suffix(), name));
      result(join.left()).require(join.spec().leftOn());
      result(join.right()).require(join.spec().rightOn());
      shown = join.spec().how().hasRightColumns() ? shown : List.of(join.left());
    } else if (step instanceof Step.AsOfJoin join) {
      AsOf spec = join.spec();
      passed.addStems(name -> without(spec.suffix(), name));
      result(join.left())
          .add(Stream.concat(Stream.of(spec.leftOn()), spec.leftBy().stream()), Typing.ALWAYS);
      result(join.right())
          .add(Stream.concat(Stream.of(spec.rightOn()), spec.rightBy().stream()), Typing.ALWAYS);
    } else if (step instanceof Step.MergeInputs merge) {
      passed.addStems(
          name ->
              IntStream.range(1, name.length())
                  .filter(i -> name.charAt(i) == '_')
                  .mapToObj(i -> name.substring(0, i)));
      passed.require(merge.spec().key());
    } else if (step instanceof Step.ConcatInputs concat) {
      if (concat.spec().distinct() || concat.spec().backfill() == Concat.Backfill.TYPED) {
        passed.addForAll(Typing.WHERE_CLEAR);
      }
      pipeline.withInputs(concat.inputs()).forEach(input -> addDeclared(input, passed));
    } else if (step instanceof Step.Resampling resampling) {
      passed.require(List.of(resampling.spec().on()));
      passed.require(resampling.spec().by());
      passed.add(
          resampling.spec().aggregates().stream().flatMap(a -> Stream.ofNullable(a.column())),
          Typing.ALWAYS);
    } else if (step instanceof Step.Query query) {
      List<SqlToken> tokens = SqlToken.scan(query.sql().text());
      passed.add(tokens.stream().filter(SqlToken::isName).map(SqlToken::text), Typing.ALWAYS);
      passed.addForAll(comparesUnnamedColumns(tokens) ? Typing.ALWAYS : Typing.NEVER);
    }
    for (String input : shown) {
      result(input).add(passed);
    }
  }

  /** Text that is appended to a column with a declared type must be checked against that type. */
  private void addDeclared(TableDefinition table, Needs needs) {
    Step step = table.step();
    if (step instanceof FileTable) {
      needs.add(
          untypedFiles.apply(table.name()).stream()
              .flatMap(schema -> schema.columns().stream())
              .filter(column -> column.text() == null || column.is(TextForm.Kind.DECLARED))
              .map(Column::name),
          Typing.WHERE_CLEAR);
    } else if (step instanceof KafkaTable
        || step instanceof Step.Query
        || step instanceof Step.Resampling) {
      needs.addForAll(Typing.WHERE_CLEAR);
    }
    needs.add(
        SelectItem.of(table.select()).stream()
            .filter(item -> item.alias() != null || !item.isName())
            .map(SelectItem::name),
        Typing.WHERE_CLEAR);
  }

  /** As {@code NATURAL JOIN} and {@code SELECT * .. ORDER BY 2} do. */
  private static boolean comparesUnnamedColumns(List<SqlToken> tokens) {
    boolean star = false;
    int depthOfList = -1;
    for (int i = 1; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      SqlToken before = tokens.get(i - 1);
      star |= token.is("*") && before.is("SELECT", "DISTINCT", ",", ".");
      depthOfList = before.is("BY") ? token.depth() : token.is("SELECT") ? -1 : depthOfList;
      boolean ordinal =
          token.kind() == SqlToken.Kind.NUMBER
              && token.depth() == depthOfList
              && before.is("BY", ",");
      if (token.is("NATURAL") || (star && ordinal)) {
        return true;
      }
    }
    return false;
  }

  private static Stream<String> without(String suffix, String name) {
    String end = TableSchema.folded(suffix);
    return name.endsWith(end)
        ? Stream.of(name.substring(0, name.length() - end.length()))
        : Stream.empty();
  }
}
