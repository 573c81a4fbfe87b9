package dev.tenon.operators.asof;

import dev.tenon.operators.live.Change;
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

/**
 * A random join, and its result by a scan of all right rows for each left row.
 *
 * @param rows both sides, in order of arrival; a row's place here is also its offset
 */
record AsOfScenario(AsOf spec, List<Input> rows) {
  static final TableSchema LEFT =
      TimeTables.schema("l", "t TIMESTAMP(9), k STRING, id INT").withTime("t");
  static final TableSchema RIGHT =
      TimeTables.schema("r", "t TIMESTAMP(9), k STRING, v INT").withTime("t");

  /** Times fall on thirds of a millisecond, so that ties and near misses are common. */
  static final long STEP = 333_333;

  record Input(boolean left, Long nanos, String key, int id, int partition, boolean delete) {
    String text() {
      return (nanos == null ? "" : TimeTables.millis(nanos)) + "," + key + "," + (delete ? "" : id);
    }

    Change change() {
      return new Change(
          delete ? Change.Kind.DELETE : Change.Kind.PUT,
          TimeTables.row(left ? LEFT : RIGHT, text()),
          partition,
          id,
          0);
    }
  }

  /**
   * Live scenarios have partitions and deletes, and always the tolerance that looking ahead needs.
   */
  static AsOfScenario random(Random random, int count, boolean live) {
    AsOf spec = AsOf.on("t").direction(AsOf.Direction.values()[random.nextInt(3)]);
    boolean keyed = random.nextInt(4) > 0;
    spec = keyed ? spec.by("k") : spec;
    spec = random.nextBoolean() ? spec.withoutExactMatches() : spec;
    spec = random.nextInt(4) == 0 ? spec.how(JoinKind.INNER) : spec;
    if (random.nextBoolean() || (live && spec.direction() != AsOf.Direction.BACKWARD)) {
      spec = spec.tolerance(Duration.ofNanos(STEP * random.nextInt(30)));
    }
    boolean deletes = live && keyed && random.nextBoolean();
    int keys = 1 + random.nextInt(random.nextBoolean() ? 4 : count / 4);
    int disorder = 1 + random.nextInt(random.nextBoolean() ? 12 : count);
    List<Input> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      boolean left = random.nextInt(5) < 2;
      rows.add(
          new Input(
              left,
              random.nextInt(30) == 0 ? null : STEP * (id / 3 + random.nextInt(disorder) - 20),
              random.nextInt(30) == 0 ? "" : "key " + random.nextInt(keys),
              id,
              live ? random.nextInt(3) : 0,
              deletes && !left && random.nextInt(4) == 0));
    }
    return new AsOfScenario(spec, rows);
  }

  List<String> side(boolean left) {
    return rows.stream().filter(row -> row.left == left).map(Input::text).toList();
  }

  List<String> expected() {
    return rows.stream().filter(Input::left).flatMap(left -> expected(left).stream()).toList();
  }

  Optional<String> expected(Input left) {
    Input match = left.nanos == null ? null : match(left);
    if (match == null && spec.how() == JoinKind.INNER) {
      return Optional.empty();
    }
    String rightKey = spec.leftBy().isEmpty() ? "," + (match == null ? "" : match.key) : "";
    return Optional.of(left.text() + rightKey + "," + (match == null ? "" : match.id));
  }

  boolean sameKey(Input left, Input right) {
    return spec.leftBy().isEmpty() || (!left.key.isEmpty() && left.key.equals(right.key));
  }

  private Input match(Input left) {
    long at = left.nanos;
    List<Input> candidates =
        rows.stream()
            .filter(row -> !row.left && row.nanos != null && sameKey(left, row))
            .filter(row -> spec.exactMatches() || row.nanos != at)
            .sorted(
                Comparator.comparing(Input::nanos)
                    .thenComparing(Input::partition)
                    .thenComparing(Input::id))
            .toList();
    Input before =
        candidates.stream()
            .filter(row -> row.nanos <= at)
            .reduce((a, b) -> b)
            .filter(row -> !row.delete)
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
