package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.operators.series.TimeJoin;
import dev.tenon.operators.timeline.LaggingWatermark;
import dev.tenon.operators.timeline.TimeJoinOperator;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Durations;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** An as-of join checked against two live tables, and how each of them is read. */
record LiveAsOf(BoundAsOf join, TimedInput left, TimedInput right) {
  static LiveAsOf of(String leftName, String rightName, BoundAsOf join) {
    AsOf spec = join.spec();
    TimeJoin.Input right = join.sides().right();
    requireVersionsByKey(right.schema(), spec);
    if (join.knownAt() != null) {
      right = new TimeJoin.Input(right.schema(), right.key(), join.knownAt());
    }
    return new LiveAsOf(
        join,
        TimedInput.of(
            leftName, join.sides().left(), Event.Kind.ROW, spec.columns().leftOn().get(0)),
        TimedInput.of(rightName, right, Event.Kind.VERSION, rightEventTime(spec)));
  }

  /** The column that the right's watermarks must follow. */
  static String rightEventTime(AsOf spec) {
    return requireNonNullElse(spec.knownAt(), spec.columns().rightOn().get(0));
  }

  /** A delete names only its key, so it must be by that key that versions are found. */
  private static void requireVersionsByKey(TableSchema right, AsOf spec) {
    int[] by =
        Arrays.stream(right.positions(spec.columns().rightBy(), "match by")).sorted().toArray();
    if (!right.key().isEmpty()
        && !Arrays.equals(by, Arrays.stream(right.keyPositions()).sorted().toArray())) {
      throw new UserException(
              "an as-of join with the changing table %s must be by its key, %s"
                  .formatted(right.label(), String.join(", ", right.key())))
          .hint("match by those columns, or remove the table's key to read it as a log");
    }
  }

  TimeJoinOperator operator(String name) {
    if (join.spec().isEarly()) {
      return new EarlyAsOfOperator(name, join, left, right);
    }
    return join.horizons().isEmpty() && join.knownAt() == null
        ? new AsOfOperator(name, join, left, right)
        : new SearchingAsOfOperator(name, join, left, right);
  }

  /** For a plan: what bounds the state. */
  String describeState() {
    AsOf spec = join.spec();
    List<String> kept = new ArrayList<>();
    if (!join.horizons().isEmpty()) {
      kept.add(
          "the rows of the last %s or twice that, by the horizons%s"
              .formatted(
                  Durations.print(join.stretch().span()),
                  join.isBackward() ? "" : " and the tolerance"));
    } else if (!join.isBackward()) {
      kept.add("the rows and keys of the last tolerance or two");
    }
    if (join.knownAt() != null) {
      kept.add("the right rows that are known before their time");
    }
    if (join.isBackward()) {
      kept.add(spec.exactMatches() ? "one right row a key" : "two right rows a key");
    }
    return "state is the rows that the watermark has not passed%s, and %s; %s"
        .formatted(
            spec.isEarly()
                ? String.format(
                    Locale.ROOT,
                    " (while a partition is idle, also the last %,d)",
                    LaggingWatermark.ROWS)
                : "",
            String.join(", and ", kept),
            TimeJoinOperator.REMEMBERED);
  }
}
