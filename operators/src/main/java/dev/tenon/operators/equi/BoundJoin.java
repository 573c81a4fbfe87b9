package dev.tenon.operators.equi;

import dev.tenon.operators.batch.KeyColumns;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.util.List;

/** An equi-join that has been checked against the schemas of two tables that end. */
record BoundJoin(
    String name,
    JoinLayout layout,
    EquiJoin spec,
    List<KeyEncoder> encoders,
    KeyColumns leftKeyColumns,
    KeyEncoder leftKeyAlone)
    implements Serializable {
  static BoundJoin of(String name, TableSchema left, TableSchema right, EquiJoin spec) {
    int[] leftOn = left.positions(spec.leftOn(), "join on");
    int[] rightOn = right.positions(spec.rightOn(), "join on");
    List<KeyEncoder> encoders =
        KeyEncoder.matching(List.of(left, right), List.of(leftOn, rightOn), spec.zone());
    KeyColumns keys = KeyColumns.of(left, leftOn);
    KeyEncoder alone =
        KeyEncoder.matching(
                List.of(keys.schema(), right), List.of(keys.placesOf(leftOn), rightOn), spec.zone())
            .get(0);
    return new BoundJoin(name, JoinLayout.of(name, left, right, spec), spec, encoders, keys, alone);
  }

  JoinKind how() {
    return spec.how();
  }

  TableSchema schema(JoinSide side) {
    return side.of(layout.left(), layout.right());
  }

  JoinKey key(JoinSide side) {
    return new JoinKey(name, side, encoders.get(side.ordinal()), spec);
  }

  /** The key of the rows of {@link #leftKeyColumns}. */
  JoinKey keyOfLeftKeyColumns() {
    return new JoinKey(name, JoinSide.LEFT, leftKeyAlone, spec);
  }
}
