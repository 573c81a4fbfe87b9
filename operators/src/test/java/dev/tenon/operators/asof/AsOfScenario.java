package dev.tenon.operators.asof;

import dev.tenon.operators.batch.Disorder;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.timeline.Delivery;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Tolerance;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;

/**
 * A random join, and its result by a scan of all right rows for each left row.
 *
 * @param rows both sides, in order of arrival; a row's place here is also its offset
 */
record AsOfScenario(AsOf spec, List<Input> rows) {
  static final TableSchema LEFT =
      TimeTables.schema("l", "t TIMESTAMP(9), k STRING, id INT").withTime("t");

  private static final TableSchema RIGHT =
      TimeTables.schema(
          "r", "t TIMESTAMP(9), k STRING, v INT, ends TIMESTAMP(9), known TIMESTAMP(9)");

  /** Times fall on thirds of a millisecond, so that ties and near misses are common. */
  static final long STEP = 333_333;

  record Input(
      boolean left,
      Long nanos,
      String key,
      int id,
      int partition,
      boolean delete,
      Long ends,
      Long known,
      Long eventTime)
      implements Delivery.Row {
    String text() {
      return print(nanos) + "," + key + "," + (left ? String.valueOf(id) : values());
    }

    String values() {
      return (delete ? "" : id) + "," + print(ends) + "," + print(known);
    }

    @Override
    public Change change() {
      return new Change(
          delete ? Change.Kind.DELETE : Change.Kind.PUT,
          TimeTables.row(left ? LEFT : RIGHT, text()),
          partition,
          id,
          0);
    }

    private static String print(Long nanos) {
      return nanos == null ? "" : TimeTables.millis(nanos);
    }
  }

  /**
   * Live scenarios have partitions and deletes, and always the tolerance that looking ahead needs.
   */
  static AsOfScenario random(Random random, int count, boolean live) {
    AsOf spec = randomSpec(random, live);
    boolean knownAt = spec.knownAt() != null;
    boolean deletes =
        live && !spec.columns().leftBy().isEmpty() && !knownAt && random.nextBoolean();
    int keys = 1 + random.nextInt(random.nextBoolean() ? 4 : count / 4);
    int disorder = 1 + random.nextInt(random.nextBoolean() ? 12 : count);
    List<Input> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      boolean left = random.nextInt(5) < 2;
      long time = STEP * (id / 3 + random.nextInt(disorder) - 20);
      Long nanos = random.nextInt(30) == 0 ? null : time;
      Long known = random.nextInt(20) == 0 ? null : time + STEP * (random.nextInt(14) - 4);
      rows.add(
          new Input(
              left,
              nanos,
              random.nextInt(30) == 0 ? "" : "key " + random.nextInt(keys),
              id,
              live ? random.nextInt(3) : 0,
              deletes && !left && random.nextInt(4) == 0,
              random.nextInt(4) == 0 ? null : time + STEP * random.nextInt(12),
              known,
              knownAt && !left ? known : nanos));
    }
    return new AsOfScenario(spec, rows);
  }

  private static AsOf randomSpec(Random random, boolean live) {
    AsOf spec = AsOf.on("t");
    if (random.nextBoolean()) {
      spec = random.nextBoolean() ? spec.forward() : spec.nearest();
    } else {
      spec = random.nextInt(3) == 0 ? spec.until("ends") : spec;
      spec = random.nextBoolean() ? spec.knownAt("known") : spec;
    }
    spec = random.nextInt(4) > 0 ? spec.by("k") : spec;
    spec = random.nextBoolean() ? spec.withoutExactMatches() : spec;
    spec = random.nextInt(4) == 0 ? spec.how(JoinKind.INNER) : spec;
    if (random.nextBoolean() || (live && spec.direction() != AsOf.Direction.BACKWARD)) {
      spec = spec.tolerance(Duration.ofNanos(STEP * random.nextInt(30)));
    }
    if (random.nextInt(5) < 2) {
      spec =
          spec.horizons(
              random
                  .ints(1 + random.nextInt(3), -15, 15)
                  .distinct()
                  .mapToObj(steps -> Duration.ofNanos(STEP * steps))
                  .toArray(Duration[]::new));
    }
    return spec;
  }

  /** The same rows, each side in order of key and time but for some disorder. */
  AsOfScenario inKeyOrder(Disorder disorder, Random random) {
    Function<Input, Long> time =
        row ->
            row.left || spec.knownAt() == null || row.nanos == null
                ? row.nanos
                : row.known == null ? null : (Long) Math.max(row.nanos, row.known);
    List<Input> arranged = new ArrayList<>();
    for (Input row :
        disorder.applyTo(
            Disorder.byKeyAndTime(rows, isKeyed() ? Input::key : any -> "all", time), random)) {
      arranged.add(
          new Input(
              row.left,
              row.nanos,
              row.key,
              arranged.size(),
              0,
              false,
              row.ends,
              row.known,
              row.eventTime));
    }
    return new AsOfScenario(spec, arranged);
  }

  AsOfScenario early() {
    return new AsOfScenario(spec.early("id"), rows);
  }

  TableSchema right() {
    return RIGHT.withTime(LiveAsOf.rightEventTime(spec));
  }

  List<String> side(boolean left) {
    return rows.stream().filter(row -> row.left == left).map(Input::text).toList();
  }

  List<String> expected() {
    return rows.stream().filter(Input::left).flatMap(left -> expected(left).stream()).toList();
  }

  Optional<String> expected(Input left) {
    List<Long> offsets =
        spec.horizons().isEmpty()
            ? List.of(0L)
            : spec.horizons().stream().map(horizon -> horizon.amount().longValue()).toList();
    StringBuilder text = new StringBuilder(left.text());
    boolean matched = false;
    for (long offset : offsets) {
      Input match = left.nanos == null ? null : match(left, left.nanos + offset);
      matched |= match != null;
      text.append(isKeyed() ? "" : "," + (match == null ? "" : match.key));
      text.append(",").append(match == null ? ",," : match.values());
    }
    return matched || spec.how() == JoinKind.LEFT ? Optional.of(text.toString()) : Optional.empty();
  }

  private boolean isKeyed() {
    return !spec.columns().leftBy().isEmpty();
  }

  boolean sameKey(Input left, Input right) {
    return !isKeyed() || (!left.key.isEmpty() && left.key.equals(right.key));
  }

  private Input match(Input left, long at) {
    List<Input> candidates =
        rows.stream()
            .filter(row -> !row.left && row.nanos != null && sameKey(left, row))
            .filter(row -> spec.exactMatches() || row.nanos != at)
            .filter(row -> spec.knownAt() == null || (row.known != null && row.known <= at))
            .sorted(
                Comparator.comparing(Input::nanos)
                    .thenComparing(Input::eventTime)
                    .thenComparing(Input::partition)
                    .thenComparing(Input::id))
            .toList();
    Input before =
        candidates.stream()
            .filter(row -> row.nanos <= at)
            .reduce((a, b) -> b)
            .filter(
                row -> !row.delete && (spec.until() == null || row.ends == null || at < row.ends))
            .orElse(null);
    boolean mayBeExact = spec.direction() == AsOf.Direction.FORWARD;
    Input after =
        candidates.stream()
            .filter(row -> !row.delete && (row.nanos > at || (mayBeExact && row.nanos == at)))
            .findFirst()
            .orElse(null);
    Input match =
        switch (spec.direction()) {
          case BACKWARD -> before;
          case FORWARD -> after;
          case NEAREST ->
              before == null || (after != null && after.nanos - at < at - before.nanos)
                  ? after
                  : before;
        };
    boolean tooFar =
        match != null
            && spec.tolerance() instanceof Tolerance.OfTime most
            && Math.abs(match.nanos - at) > most.duration().toNanos();
    return tooFar ? null : match;
  }
}
