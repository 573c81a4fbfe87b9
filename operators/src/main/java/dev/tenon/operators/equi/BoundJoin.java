package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** An equi-join that has been checked against the schemas of two tables that end. */
record BoundJoin(String name, JoinLayout layout, JoinKind how, JoinInput left, JoinInput right)
    implements Serializable {

  static BoundJoin of(String name, TableSchema left, TableSchema right, EquiJoin spec) {
    List<KeyEncoder> encoders =
        KeyEncoder.matching(
            List.of(left, right),
            List.of(
                left.positions(spec.leftOn(), "join on"),
                right.positions(spec.rightOn(), "join on")),
            spec.zone());
    JoinLayout layout = JoinLayout.of(name, left, right, spec);
    Function<JoinSide, JoinInput> input =
        side ->
            new JoinInput(
                name,
                side,
                new KeyReader(
                    side.of(left, right), encoders.get(side.ordinal()), spec.nullsEqual()),
                layout.origins().stream()
                    .mapToInt(origin -> side.of(origin.left(), origin.right()))
                    .filter(position -> position != JoinLayout.Origin.NONE)
                    .toArray());
    return new BoundJoin(
        name, layout, spec.how(), input.apply(JoinSide.LEFT), input.apply(JoinSide.RIGHT));
  }

  JoinInput input(JoinSide side) {
    return side.of(left, right);
  }

  /** How the positions of results start: with a byte that puts lone right rows last, if any. */
  byte[] prefix(JoinSide side) {
    return how.keepsUnmatchedRight() ? new byte[] {(byte) side.ordinal()} : new byte[0];
  }

  /** The numbers of those of some rows that are in the result without a partner. */
  int[] standingAlone(JoinSide side, BitSet unmatched, int rowCount) {
    if (side.standsAlone(how, true)) {
      return IntStream.range(0, rowCount).filter(row -> !unmatched.get(row)).toArray();
    }
    return side.standsAlone(how, false) ? unmatched.stream().toArray() : new int[0];
  }
}
