package dev.tenon.operators.window;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.plan.BatchContext;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.LiveContext;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.plan.TimeUse;
import dev.tenon.operators.series.TimeJoin;
import dev.tenon.operators.series.TimeSort;
import dev.tenon.operators.timeline.TimeJoinOperator;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.spec.Window;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** A window over the second input around each row of the first. */
public record WindowStep(List<String> inputs, Window spec) implements Step {
  @Override
  public @Nullable ZoneId zone() {
    return spec.columns().zone();
  }

  @Override
  public boolean makesTypedColumns() {
    return hasAggregates();
  }

  @Override
  public Reading reading() {
    return Reading.VERSIONS;
  }

  @Override
  public Unmatched unmatched() {
    return spec.how().keepsUnmatchedRight() ? Unmatched.BOTH : Unmatched.LEFT;
  }

  @Override
  public TimeUse timeUse() {
    return TimeUse.waitsFor(inputs).in(zone());
  }

  @Override
  public void identify(StoredIdentity identity) {
    TimeJoin.identify(spec.columns(), "", identity);
    identity.add("from", spec.from());
    identity.add("to", spec.to());
    identity.add("result", hasAggregates() ? "aggregates" : "pairs");
    identity.add("aggregate", spec.aggregates().stream().map(Aggregate::call).toList());
    identity.add("prevailing", spec.prevailing());
    identity.add("how", Choices.spell(spec.how()));
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    JoinColumns columns = spec.columns();
    ColumnNeeds shown = result.andWithout(spec.suffix());
    ColumnNeeds right = hasAggregates() || !spec.how().hasRightColumns() ? ColumnNeeds.NONE : shown;
    return List.of(
        shown.andTimes(columns.leftOn()).andTyped(columns.leftBy()),
        right.andTimes(columns.rightOn()).andTyped(columns.rightBy()).andTyped(measured()));
  }

  @Override
  public BatchForm batch(BatchContext context) {
    List<Scan> scans = spec.how().keepsUnmatchedRight() ? List.of() : context.scans();
    return inKeyOrder(context.env(), context.name(), scans)
        .map(table -> new BatchForm(table, describe() + "; " + TimeSort.PRESORTED))
        .orElseGet(
            () ->
                new BatchForm(
                    batch(context.name(), context.input(0), context.input(1)),
                    describe() + "; " + TimeSort.describe(spec.columns())));
  }

  /** The join without a shuffle or a sort, if there are scans and they look to be in order. */
  Optional<BatchTable> inKeyOrder(StreamExecutionEnvironment env, String name, List<Scan> scans) {
    if (scans.isEmpty()) {
      return Optional.empty();
    }
    BoundWindow window = BoundWindow.of(scans.get(0).schema(), scans.get(1).schema(), spec);
    TableSchema schema = schema(name, window);
    return sort(name, window)
        .presorted(env, sorting(name, window), scans)
        .map(
            blocks ->
                new BatchTable(
                    name,
                    schema,
                    blocks,
                    true,
                    size(scans.get(0).input().size(), scans.get(1).input().size())));
  }

  BatchTable batch(String name, BatchTable left, BatchTable right) {
    BoundWindow window = BoundWindow.of(left.schema(), right.schema(), spec);

    TableSchema schema = schema(name, window);
    return new BatchTable(
        name,
        schema,
        sort(name, window).shuffled(sorting(name, window), left, right),
        false,
        size(left.size(), right.size()));
  }

  TableSchema schema(String name, BoundWindow window) {
    return hasAggregates()
        ? Aggregation.of(name, window).schema()
        : Pairing.of(name, window).schema();
  }

  private TimeSort sort(String name, BoundWindow window) {
    TableSchema right = window.right();
    IntStream read =
        hasAggregates()
            ? measured().stream().mapToInt(column -> right.position(column, "aggregate"))
            : IntStream.range(0, spec.how().hasRightColumns() ? right.width() : 0);
    return new TimeSort(name, window.sides(), read, spec.how());
  }

  private List<String> measured() {
    return spec.aggregates().stream().flatMap(aggregate -> aggregate.inputs().stream()).toList();
  }

  private Sorting sorting(String name, BoundWindow window) {
    return new Sorting(name + ": window join", schema(name, window), sweep(name, window));
  }

  private Sweep sweep(String name, BoundWindow window) {
    TimeSort sort = sort(name, window);
    if (hasAggregates()) {
      Aggregation aggregation = Aggregation.of(name, window);
      return (sides, task) -> new AggregateSweep(name, aggregation, sort, sides, task).run();
    }
    Pairing pairing = Pairing.of(name, window);
    return (sides, task) -> new PairSweep(name, pairing, sort, sides, task).run();
  }

  private BatchTable.Size size(BatchTable.Size left, BatchTable.Size right) {
    return left.plus(hasAggregates() ? left : right);
  }

  @Override
  public LiveForm live(LiveContext context) {
    LiveTable left = context.timedInput(0, spec.columns().leftOn().get(0));
    LiveTable right = context.timedInput(1, spec.columns().rightOn().get(0));

    Duration span = BoundWindow.of(left.schema(), right.schema(), spec).stretch().span();
    return new LiveForm(
        live(context.step(), left, right),
        Recall.REPLAYS,
        "%s; state is the rows that the watermark has not passed, and the rows and keys of the last %s or twice that, by the window%s; %s"
            .formatted(
                describe(),
                Durations.print(span),
                spec.prevailing() ? ", and one right row a key" : "",
                TimeJoinOperator.REMEMBERED));
  }

  /** The join of two tables that have their event times. */
  public LiveResult live(LiveStep step, LiveTable left, LiveTable right) {
    return operator(step.name(), left.name(), left.schema(), right.name(), right.schema())
        .build(step, "window", left.changes(), right.changes());
  }

  TimeJoinOperator operator(
      String name, String leftName, TableSchema left, String rightName, TableSchema right) {
    TimedInput.requireLog(left, "a window");
    BoundWindow window = BoundWindow.of(left, right, spec);
    TimedInput lefts =
        TimedInput.of(
            leftName, window.sides().left(), Event.Kind.ROW, spec.columns().leftOn().get(0));
    TimedInput rights =
        TimedInput.of(
            rightName, window.sides().right(), Event.Kind.VERSION, spec.columns().rightOn().get(0));
    return hasAggregates()
        ? new AggregateOperator(name, Aggregation.of(name, window), lefts, rights)
        : new PairOperator(name, Pairing.of(name, window), lefts, rights);
  }

  private boolean hasAggregates() {
    return !spec.aggregates().isEmpty();
  }

  private String describe() {
    return "%s of a window %s from %s to %s%s"
        .formatted(
            hasAggregates() ? "aggregates" : Choices.spell(spec.how()) + " join",
            spec.columns().describe(),
            spec.from(),
            spec.to(),
            spec.prevailing() ? " with the prevailing row" : "");
  }
}
