package dev.tenon.operators.asof;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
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
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.spec.Offset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * An as-of join of the first input to each of the others. Several right tables are joined one after
 * the other, each to the result so far.
 *
 * @param specs one for each right table
 * @param byTable whether a name that is in more than one table gets the right table's name as its
 *     suffix, unless the table has a suffix of its own
 */
public record AsOfStep(List<String> inputs, List<AsOf> specs, boolean byTable) implements Step {
  public AsOfStep {
    if (specs.stream().map(AsOf::earlyKey).distinct().count() != 1) {
      throw new UserException(
          "an as-of join needs a right table or more, all early with one key or none early");
    }
  }

  /** A join of two tables. */
  public AsOfStep(List<String> inputs, AsOf spec) {
    this(inputs, List.of(spec), false);
  }

  @Override
  public @Nullable ZoneId zone() {
    return specs.get(0).columns().zone();
  }

  @Override
  public boolean makesTypedColumns() {
    return false;
  }

  @Override
  public Reading reading() {
    return Reading.VERSIONS;
  }

  @Override
  public Unmatched unmatched() {
    return Unmatched.LEFT;
  }

  @Override
  public TimeUse timeUse() {
    return TimeUse.waitsFor(inputs).in(zone());
  }

  @Override
  public void identify(StoredIdentity identity) {
    for (int i = 0; i < specs.size(); i++) {
      AsOf spec = specs.get(i);
      String prefix = i == 0 ? "" : "right table " + (i + 1) + "'s ";
      TimeJoin.identify(spec.columns(), prefix, identity);
      identity.add(prefix + "direction", Choices.spell(spec.direction()));
      identity.add(prefix + "tolerance", spec.tolerance());
      identity.add(prefix + "exact matches", spec.exactMatches());
      identity.add(prefix + "how", Choices.spell(spec.how()));
      identity.add(prefix + "horizons", spec.horizons());
      identity.add(prefix + "until", spec.until());
      identity.add(prefix + "known-at", spec.knownAt());
    }
    identity.add("early key", specs.get(0).earlyKey());
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    ColumnNeeds left = result;
    List<ColumnNeeds> needs = new ArrayList<>();
    for (AsOf spec : specs) {
      JoinColumns columns = spec.columns();
      ColumnNeeds shown = result.andWithout(spec.suffix());
      if (byTable || !spec.horizons().isEmpty()) {
        shown = shown.andWithoutEndings().andWithout(spec.suffix());
      }
      left =
          left.and(shown)
              .andTimes(columns.leftOn())
              .andTyped(columns.leftBy())
              .andTyped(spec.earlyKey());
      needs.add(
          shown
              .andTimes(columns.rightOn())
              .andTyped(columns.rightBy())
              .andTimes(Stream.of(spec.until(), spec.knownAt()).filter(Objects::nonNull).toList()));
    }
    needs.add(0, left);
    return needs;
  }

  @Override
  public BatchForm batch(BatchContext context) {
    return inOrder(context).orElseGet(() -> sorted(context));
  }

  private Optional<BatchForm> inOrder(BatchContext context) {
    AsOf spec = specs.get(0);
    List<Scan> scans = specs.size() == 1 && !spec.isEarly() ? context.scans() : List.of();
    if (scans.isEmpty()) {
      return Optional.empty();
    }
    BoundAsOf join = bind(context.name(), scans.stream().map(Scan::schema).toList()).get(0);
    return AsOfJoins.inTimeOrder(context.env(), context.name(), scans, join)
        .map(
            table ->
                new BatchForm(
                    table,
                    describe(0)
                        + "; both sides look to be in time order, so each task walks one range of time and holds the last rows of each key"))
        .or(
            () ->
                AsOfJoins.inKeyOrder(context.env(), context.name(), scans, join)
                    .map(table -> new BatchForm(table, describe(0) + "; " + TimeSort.PRESORTED)));
  }

  private BatchForm sorted(BatchContext context) {
    List<BatchTable> tables = IntStream.range(0, inputs.size()).mapToObj(context::input).toList();
    List<BoundAsOf> joins = bind(context.name(), tables.stream().map(BatchTable::schema).toList());
    BatchTable result = tables.get(0);
    List<String> description = new ArrayList<>();
    for (int i = 0; i < joins.size(); i++) {
      result =
          AsOfJoins.batch(
              Step.countedAs(context.name(), i + 1), result, tables.get(i + 1), joins.get(i));
      description.add(describe(i) + "; " + TimeSort.describe(specs.get(i).columns()));
    }
    return new BatchForm(
        new BatchTable(
            context.name(), result.schema(), result.blocks(), result.inOrder(), result.size()),
        description);
  }

  @Override
  public LiveForm live(LiveContext context) {
    LiveStep step = context.step();
    List<LiveTable> tables = new ArrayList<>();
    tables.add(context.timedInput(0, specs.get(0).columns().leftOn().get(0)));
    for (AsOf spec : specs) {
      tables.add(context.timedInput(tables.size(), LiveAsOf.rightEventTime(spec)));
    }
    TimedInput.requireLog(tables.get(0).schema(), "an as-of join");
    List<BoundAsOf> joins = bind(step.name(), tables.stream().map(LiveTable::schema).toList());
    LiveTable result = tables.get(0);
    List<DataStream<Reject>> rejects = new ArrayList<>();
    List<String> description = new ArrayList<>();
    for (int i = 0; i < joins.size(); i++) {
      LiveStep stage = i == joins.size() - 1 ? step : step.inner("right-" + (i + 1), step.resend());
      LiveTable right = tables.get(i + 1);
      LiveAsOf live = LiveAsOf.of(result.name(), right.name(), joins.get(i));
      LiveResult joined =
          live.operator(stage.name()).build(stage, "asof", result.changes(), right.changes());
      result = joined.table();
      rejects.add(joined.rejects());
      description.add(describe(i) + "; " + live.describeState());
    }
    return new LiveForm(
        new LiveResult(
            result, rejects.stream().reduce((some, more) -> some.union(more)).orElseThrow()),
        result.isChanging() ? Recall.NEVER : Recall.REPLAYS,
        String.join("; then ", description));
  }

  /** Each join's left is the result of the one before. */
  private List<BoundAsOf> bind(String name, List<TableSchema> tables) {
    TableSchema left = tables.get(0);
    Set<String> seen = new HashSet<>(left.names());
    Set<String> ambiguous = new HashSet<>();
    for (int i = 0; byTable && i < specs.size(); i++) {
      JoinLayout.valueColumns(left, tables.get(i + 1), specs.get(i)).stream()
          .filter(column -> !seen.add(column))
          .forEach(ambiguous::add);
    }
    List<BoundAsOf> joins = new ArrayList<>();
    for (AsOf spec : specs) {
      int right = joins.size() + 1;
      AsOf named =
          byTable && spec.suffix().equals(AsOf.DEFAULT_SUFFIX)
              ? spec.suffix("_" + inputs.get(right))
              : spec;
      BoundAsOf join = BoundAsOf.of(name, left, tables.get(right), named, ambiguous);
      joins.add(join);
      left = join.schema();
    }
    return joins;
  }

  private String describe(int index) {
    AsOf spec = specs.get(index);
    List<String> words = new ArrayList<>();
    words.add(
        "%s%s %s as-of join"
            .formatted(
                spec.isEarly() ? "early " : "",
                Choices.spell(spec.direction()),
                Choices.spell(spec.how())));
    if (specs.size() > 1) {
      words.add("with " + inputs.get(index + 1));
    }
    words.add(spec.columns().describe());
    if (!spec.horizons().isEmpty()) {
      words.add("at " + String.join(", ", spec.horizons().stream().map(Offset::text).toList()));
    }
    if (spec.tolerance() != null) {
      words.add("within " + spec.tolerance().text());
    }
    if (spec.until() != null) {
      words.add("until " + spec.until());
    }
    if (spec.knownAt() != null) {
      words.add("as known at " + spec.knownAt());
    }
    if (!spec.exactMatches()) {
      words.add("without exact matches");
    }
    return String.join(" ", words);
  }
}
