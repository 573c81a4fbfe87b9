package dev.tenon.operators.asof;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/** An as-of join checked against the two tables that it is for. */
record BoundAsOf(AsOf spec, JoinLayout layout, Axis axis, KeyEncoder leftKey, KeyEncoder rightKey)
    implements Serializable {

  static BoundAsOf of(String name, TableSchema left, TableSchema right, AsOf spec) {
    JoinLayout layout = JoinLayout.of(name, left, right, spec);
    Axis axis = new Axis(on(left, spec.leftOn()), on(right, spec.rightOn()), spec);
    List<KeyEncoder> keys =
        KeyEncoder.matching(
            List.of(left, right),
            List.of(
                left.positions(spec.leftBy(), "match by"),
                right.positions(spec.rightBy(), "match by")),
            spec.zone());
    return new BoundAsOf(spec, layout, axis, keys.get(0), keys.get(1));
  }

  private static ColumnRef on(TableSchema table, String name) {
    return new ColumnRef(table, table.position(name, "join on"));
  }

  ColumnRef leftTime() {
    return on(layout.left(), spec.leftOn());
  }

  ColumnRef rightTime() {
    return on(layout.right(), spec.rightOn());
  }

  /** The result, whose time is the left's. */
  TableSchema schema() {
    String time = layout.left().time();
    return time == null ? layout.schema() : layout.schema().withTime(time);
  }

  boolean isBackward() {
    return spec.direction() == AsOf.Direction.BACKWARD;
  }

  /** How long a left row of an endless input waits for a later right row. */
  Duration lookAhead() {
    if (isBackward()) {
      return Duration.ZERO;
    }
    Duration tolerance = axis.longestTime();
    if (tolerance == null) {
      throw new UserException(
              "a %s as-of join of endless inputs needs a tolerance"
                  .formatted(Choices.spell(spec.direction())))
          .hint("without one, a left row could wait for ever; add one, as in \"tolerance: 10s\"");
    }
    return tolerance;
  }

  <R> AsOfRules<R> rules(AsOfRules.RowFacts<R> facts) {
    return new AsOfRules<>(spec, axis, facts);
  }
}
