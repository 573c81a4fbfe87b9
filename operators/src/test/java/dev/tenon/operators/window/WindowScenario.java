package dev.tenon.operators.window;

import dev.tenon.operators.aggregate.NaiveAggregates;
import dev.tenon.operators.aggregate.NaiveAggregates.Weighted;
import dev.tenon.operators.batch.Disorder;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.timeline.Delivery;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.operators.timeline.TimelineHarness;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.MemorySize;

/**
 * A random window, and its result by a scan of all right rows for each left row.
 *
 * @param rows both sides, in order of arrival; a row's place here is also its offset
 */
record WindowScenario(Window spec, List<Input> rows) {
  static final TableSchema LEFT =
      TimeTables.schema("l", "t TIMESTAMP(9), k STRING, id INT").withTime("t");
  static final TableSchema RIGHT =
      TimeTables.schema("r", "t TIMESTAMP(9), k STRING, v INT, x DOUBLE, w DOUBLE").withTime("t");

  /** Times fall on thirds of a millisecond, so that ties and near misses are common. */
  private static final long STEP = 333_333;

  record Input(boolean left, Long eventTime, String key, int id, int partition, Weighted value)
      implements Delivery.Row {
    String text() {
      return time() + "," + key + "," + id + (left ? "" : "," + value);
    }

    String time() {
      return eventTime == null ? "" : TimeTables.millis(eventTime);
    }

    @Override
    public Change change() {
      return new Change(
          Change.Kind.PUT, TimeTables.row(left ? LEFT : RIGHT, text()), partition, id, 0);
    }
  }

  /** Live scenarios have partitions. */
  static WindowScenario random(Random random, int count, boolean live) {
    int from = random.nextInt(30) - 20;
    int to = from + random.nextInt(random.nextBoolean() ? 4 : 30);
    Window spec =
        Window.on("t").between(Duration.ofNanos(STEP * from), Duration.ofNanos(STEP * to));
    spec = random.nextInt(4) > 0 ? spec.by("k") : spec;
    if (random.nextInt(5) < 2) {
      for (Aggregate aggregate : NaiveAggregates.ALL) {
        spec = spec.aggregate(aggregate.name(), aggregate.call());
      }
      spec = random.nextBoolean() ? spec.withPrevailing() : spec;
    } else {
      spec = spec.how(JoinKind.values()[random.nextInt(JoinKind.values().length)]);
    }
    int keys = 1 + random.nextInt(random.nextBoolean() ? 4 : count / 4);
    int disorder = 1 + random.nextInt(random.nextBoolean() ? 12 : count);
    List<Input> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      rows.add(
          new Input(
              random.nextInt(5) < 2,
              random.nextInt(30) == 0 ? null : STEP * (id / 3 + random.nextInt(disorder) - 20),
              random.nextInt(30) == 0 ? "" : "key " + random.nextInt(keys),
              id,
              live ? random.nextInt(3) : 0,
              Weighted.random(random, 0.02)));
    }
    return new WindowScenario(spec, rows);
  }

  /**
   * The same rows, each side in order of key and time but for some disorder, and none alone on the
   * right.
   */
  WindowScenario inKeyOrder(Disorder disorder, Random random) {
    List<Input> arranged = new ArrayList<>();
    for (Input row :
        disorder.applyTo(
            Disorder.byKeyAndTime(rows, isKeyed() ? Input::key : any -> "all", Input::eventTime),
            random)) {
      arranged.add(new Input(row.left, row.eventTime, row.key, arranged.size(), 0, row.value));
    }
    return new WindowScenario(
        spec.how().keepsUnmatchedRight() ? spec.how(JoinKind.LEFT) : spec, arranged);
  }

  List<String> side(boolean left) {
    return rows.stream().filter(row -> row.left == left).map(Input::text).toList();
  }

  /** In the order of a file. */
  List<String> expected() {
    List<Input> lefts = rows.stream().filter(Input::left).toList();
    Set<Input> matched =
        lefts.stream().flatMap(left -> partners(left).stream()).collect(Collectors.toSet());
    Stream<String> rightsAlone =
        rows.stream()
            .filter(row -> !row.left && spec.how().keepsUnmatchedRight() && !matched.contains(row))
            .map(right -> "," + (isKeyed() ? right.key : "") + "," + columnsOf(right));
    return Stream.concat(lefts.stream().flatMap(left -> expected(left).stream()), rightsAlone)
        .toList();
  }

  List<String> expected(Input left) {
    List<Input> partners = partners(left);
    if (!spec.aggregates().isEmpty()) {
      return List.of(
          left.text() + "," + NaiveAggregates.of(partners.stream().map(Input::value).toList()));
    }
    if (!spec.how().hasRightColumns()) {
      return partners.isEmpty() == (spec.how() == JoinKind.ANTI) ? List.of(left.text()) : List.of();
    }
    if (partners.isEmpty() && spec.how().keepsUnmatchedLeft()) {
      return List.of(left.text() + (isKeyed() ? ",,,," : ",,,,,"));
    }
    return partners.stream().map(right -> left.text() + columnsOf(right)).toList();
  }

  private String columnsOf(Input right) {
    return ","
        + right.time()
        + (isKeyed() ? "" : "," + right.key)
        + ","
        + right.id
        + ","
        + right.value;
  }

  private boolean isKeyed() {
    return !spec.columns().leftBy().isEmpty();
  }

  boolean sameKey(Input left, Input right) {
    return !isKeyed() || (!left.key.isEmpty() && left.key.equals(right.key));
  }

  private List<Input> partners(Input left) {
    if (left.eventTime == null) {
      return List.of();
    }
    long start = left.eventTime + spec.from().amount().longValue();
    long end = left.eventTime + spec.to().amount().longValue();
    List<Input> rights =
        rows.stream()
            .filter(row -> !row.left && row.eventTime != null && sameKey(left, row))
            .sorted(
                Comparator.comparing(Input::eventTime)
                    .thenComparing(Input::partition)
                    .thenComparing(Input::id))
            .toList();
    Optional<Input> prevailing =
        rights.stream()
            .filter(row -> row.eventTime < start)
            .reduce((a, b) -> b)
            .filter(
                last ->
                    spec.prevailing() && rights.stream().noneMatch(row -> row.eventTime == start));
    return Stream.concat(
            prevailing.stream(),
            rights.stream().filter(row -> start <= row.eventTime && row.eventTime <= end))
        .toList();
  }

  static WindowStep step(Window spec) {
    return new WindowStep(List.of("l", "r"), spec);
  }

  static TimelineHarness harness(
      Window spec, TableSchema right, TimelineHarness.Backend backend, MemorySize memory)
      throws Exception {
    TableSchema result = step(spec).schema("j", BoundWindow.of(LEFT, right, spec));
    return TimelineHarness.ofJoin(
        () -> step(spec).operator("j", "l", LEFT, "r", right), result, backend, memory);
  }
}
