package dev.tenon;

import dev.tenon.operators.asof.AsOfStep;
import dev.tenon.operators.concat.ConcatStep;
import dev.tenon.operators.equi.EquiJoinStep;
import dev.tenon.operators.group.GroupStep;
import dev.tenon.operators.merge.MergeStep;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.resample.ResampleStep;
import dev.tenon.operators.window.WindowStep;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.Group;
import dev.tenon.schemas.spec.Merge;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.spec.Window;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.Table;

/**
 * Tenon's joins inside a Flink program, in batch and in streaming mode.
 *
 * <pre>{@code
 * AsOf spec = AsOf.on("ts").by("ric").backward().tolerance(Duration.ofSeconds(2));
 * Table priced = Tenon.asOf(trades, quotes, spec);
 * }</pre>
 *
 * <p>Each operation takes {@link Table}s of a {@code StreamTableEnvironment}, or {@link
 * RowStream}s, which wrap a {@code DataStream} or a table and also give access to rejected rows. An
 * operation that does not fit its inputs throws a {@link UserException} at once.
 */
public final class Tenon {
  private Tenon() {}

  /**
   * Joins each left row to the right row of its key that is closest in time.
   *
   * <p>In streaming mode the join goes by the inputs' event times, and the result has the left's.
   * The left must be a log. A right with a key is a changing table, whose deletes end its versions.
   */
  public static RowStream asOf(RowStream left, RowStream right, AsOf spec) {
    Operation operation = new Operation("asof", List.of(left, right));
    return operation.run(new AsOfStep(operation.inputNames(), spec));
  }

  /** One of several right tables of an as-of join, with its own options. */
  public record Right(RowStream rows, AsOf spec) {}

  /**
   * Joins each left row to its match in each of several right tables. A column whose name is in
   * more than one table gets its table's name as a suffix.
   */
  public static RowStream asOf(RowStream left, List<Right> rights) {
    Operation operation =
        new Operation(
            "asof", Stream.concat(Stream.of(left), rights.stream().map(Right::rows)).toList());
    return operation.run(
        new AsOfStep(operation.inputNames(), rights.stream().map(Right::spec).toList(), true));
  }

  /** {@link #asOf(RowStream, RowStream, AsOf)} on tables. A late row fails the job. */
  public static Table asOf(Table left, Table right, AsOf spec) {
    return asOf(RowStream.of("left", left), RowStream.of("right", right), spec).toWholeTable(left);
  }

  /**
   * Joins each left row to the right rows in a window of time around it, or to their aggregates.
   *
   * <p>In streaming mode the join goes by the inputs' event times, and the left must be a log.
   */
  public static RowStream window(RowStream left, RowStream right, Window spec) {
    Operation operation = new Operation("window", List.of(left, right));
    return operation.run(new WindowStep(operation.inputNames(), spec));
  }

  /** {@link #window(RowStream, RowStream, Window)} on tables. A late row fails the job. */
  public static Table window(Table left, Table right, Window spec) {
    return window(RowStream.of("left", left), RowStream.of("right", right), spec)
        .toWholeTable(left);
  }

  /**
   * Joins rows with equal keys, as SQL's {@code JOIN ... USING} does.
   *
   * <p>In streaming mode the right must have a key, unless both inputs end. A log on the left then
   * gets the right's current rows, and a changing table on the left gives a {@linkplain #view
   * view}.
   */
  public static RowStream join(RowStream left, RowStream right, EquiJoin spec) {
    Operation operation = new Operation("join", List.of(left, right));
    return operation.run(new EquiJoinStep(operation.inputNames(), spec));
  }

  /** {@link #join(RowStream, RowStream, EquiJoin)} on tables. */
  public static Table join(Table left, Table right, EquiJoin spec) {
    return join(RowStream.of("left", left), RowStream.of("right", right), spec).toWholeTable(left);
  }

  /**
   * Keeps the join of two changing tables up to date, with one change for each row that a change
   * affects. In batch mode it is the join of the last row of each key.
   */
  public static RowStream view(RowStream left, RowStream right, EquiJoin spec) {
    for (RowStream input : List.of(left, right)) {
      if (input.schema().key().isEmpty()) {
        throw new UserException(
                "a view joins changing tables, but %s has no key".formatted(input.name()))
            .hint("declare a primary key, or name the key in RowStream.of");
      }
    }
    return join(left, right, spec);
  }

  /** {@link #view(RowStream, RowStream, EquiJoin)} on tables with primary keys. */
  public static Table view(Table left, Table right, EquiJoin spec) {
    return view(RowStream.of("left", left), RowStream.of("right", right), spec).toWholeTable(left);
  }

  /**
   * Joins many inputs on a key that is unique in each. A column name that several have gets each
   * input's name as a suffix.
   *
   * <p>In streaming mode each input must have the merge's key as its own, unless all of them end,
   * and the result is a changing table.
   */
  public static RowStream merge(List<RowStream> inputs, Merge spec) {
    Operation operation = new Operation("merge", inputs);
    RowStream merged = operation.run(new MergeStep(operation.inputNames(), spec));
    return new RowStream(
        merged.schema().withKey(spec.key()), merged.origin(), merged.rejects().orElse(null));
  }

  /** {@link #merge(List, Merge)} on tables, which are named 1, 2 and so on. */
  public static Table mergeTables(List<Table> inputs, Merge spec) {
    return merge(numbered(inputs), spec).toWholeTable(inputs.get(0));
  }

  /**
   * Appends logs by column name, as SQL's {@code UNION ALL BY NAME} does. An event time that all
   * inputs have is kept.
   */
  public static RowStream concat(List<RowStream> inputs, Concat spec) {
    Operation operation = new Operation("concat", inputs);
    Step concat = new ConcatStep(operation.inputNames(), spec);
    return operation.isBatch()
        ? operation.batch(concat)
        : Operation.result(
            StreamConcat.ended(
                operation.step(), operation.live(concat, StreamConcat::atDefaultParallelism)));
  }

  /** {@link #concat(List, Concat)} on tables, which are named 1, 2 and so on. */
  public static Table concatTables(List<Table> inputs, Concat spec) {
    return concat(numbered(inputs), spec).toWholeTable(inputs.get(0));
  }

  /**
   * Aggregates rows by bucket of time. In streaming mode the input must be a log whose event time
   * is the column to cut, and the result's is the bucket's label.
   */
  public static RowStream resample(RowStream input, Resample spec) {
    Operation operation = new Operation("resample", List.of(input));
    return operation.run(new ResampleStep(operation.inputNames(), spec));
  }

  /** {@link #resample(RowStream, Resample)} on a table. */
  public static Table resample(Table input, Resample spec) {
    return resample(RowStream.of("input", input), spec).toWholeTable(input);
  }

  /**
   * Aggregates rows by group. In streaming mode the result is a changing table whose key is the
   * group, with one change for each group that a change alters.
   */
  public static RowStream group(RowStream input, Group spec) {
    Operation operation = new Operation("group", List.of(input));
    return operation.run(new GroupStep(operation.inputNames(), spec, null));
  }

  /** {@link #group(RowStream, Group)} on a table. */
  public static Table group(Table input, Group spec) {
    return group(RowStream.of("input", input), spec).toWholeTable(input);
  }

  private static List<RowStream> numbered(List<Table> tables) {
    return IntStream.range(0, tables.size())
        .mapToObj(i -> RowStream.of(String.valueOf(i + 1), tables.get(i)))
        .toList();
  }
}
