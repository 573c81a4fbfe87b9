package dev.tenon.operators.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.series.Series;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A step's aggregates, checked against the table that they read. */
public final class Aggregates implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int ACCUMULATOR_BYTES = 100;

  private final List<BoundAggregate> measures;

  private Aggregates(List<BoundAggregate> measures) {
    this.measures = measures;
  }

  /** Refuses an aggregate whose columns the table lacks, or has with the wrong kind of value. */
  public static Aggregates of(TableSchema table, List<Aggregate> aggregates) {
    return new Aggregates(aggregates.stream().map(each -> BoundAggregate.of(table, each)).toList());
  }

  /** Likewise, after the columns that make a group. Each of those shows its first spelling. */
  public static Aggregates grouped(TableSchema table, int[] by, List<Aggregate> aggregates) {
    List<Aggregate> all = new ArrayList<>();
    for (int position : by) {
      String column = table.column(position).name();
      all.add(new Aggregate(column, Aggregate.Statistic.FIRST, List.of(column)));
    }
    all.addAll(aggregates);
    return of(table, all);
  }

  /** The result's columns, one for each aggregate. */
  public List<Column> columns() {
    return measures.stream().map(BoundAggregate::result).toList();
  }

  /** About the most heap that a summary of rows of some size takes. */
  public long summaryBytes(long rowBytes) {
    return (measures.size() + 1) * (ACCUMULATOR_BYTES + rowBytes);
  }

  /**
   * Makes empty summaries whose rows never leave, and whose size does not grow. They share working
   * space, so all are for one thread.
   */
  public Supplier<GroupAccumulators> summaries() {
    List<Supplier<Accumulator>> makers =
        measures.stream()
            .map(each -> each.<Accumulator>accumulators(sum -> sum, Extremum::new))
            .toList();
    return () -> {
      Accumulator[] accumulators = new Accumulator[makers.size()];
      Arrays.setAll(accumulators, i -> makers.get(i).get());
      return new GroupAccumulators(accumulators);
    };
  }

  /** Likewise for summaries whose rows can leave. Each is given a place for its trees. */
  public Function<SortedBag.Nodes, RetractableAccumulators> retractable() {
    List<Supplier<Function<SortedBag.Nodes, RetractableAccumulator>>> makers =
        measures.stream()
            .map(
                each ->
                    each.<Function<SortedBag.Nodes, RetractableAccumulator>>accumulators(
                        sum -> nodes -> sum,
                        ranking -> nodes -> new RetractableExtremum(ranking, nodes)))
            .toList();
    return nodes -> {
      RetractableAccumulator[] accumulators = new RetractableAccumulator[makers.size()];
      Arrays.setAll(accumulators, i -> makers.get(i).get().apply(nodes));
      return new RetractableAccumulators(accumulators);
    };
  }

  /** How many queues a sliding summary has: one for each aggregate that chooses a row. */
  public int queueCount() {
    return (int) measures.stream().filter(BoundAggregate::choosesRow).count();
  }

  /**
   * Makes an empty sliding summary, for one thread.
   *
   * @param queue gives each of its queues by number. One may grow as long as the window
   */
  public SlidingAccumulators sliding(IntFunction<Series<byte[]>> queue) {
    KeyBuffer order = new KeyBuffer();
    List<Series<byte[]>> queues = IntStream.range(0, queueCount()).mapToObj(queue).toList();
    List<SlidingAccumulator> accumulators = new ArrayList<>();
    Iterator<Series<byte[]>> unused = queues.iterator();
    for (BoundAggregate measure : measures) {
      Series<byte[]> own = measure.choosesRow() ? unused.next() : null;
      accumulators.add(
          measure
              .<SlidingAccumulator>accumulators(
                  sum -> sum, ranking -> new SlidingExtremum(ranking, order, requireNonNull(own)))
              .get());
    }
    return new SlidingAccumulators(accumulators.toArray(SlidingAccumulator[]::new), queues);
  }
}
