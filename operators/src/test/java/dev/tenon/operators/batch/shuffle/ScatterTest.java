package dev.tenon.operators.batch.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScatterTest {
  /** Room for as many wide rows as there were narrow ones would be 40 GB. */
  @Test
  void aWideInputAfterANarrowOneGetsRoomForItsOwnRows() {
    int[] sent = new int[2];
    Scatter scatter =
        new Scatter(
            64,
            (key, row) -> row % 64,
            8 << 20,
            batch -> sent[batch.input()] += KeyedBatch.decode(batch.bytes()).rowCount());

    scatter.add(zeros(0, 1 << 19, 1));
    scatter.add(zeros(1, 16, 10_000));
    scatter.flush();

    assertThat(sent).containsExactly(1 << 19, 16);
  }

  private static KeyedBatch zeros(int input, int rows, int width) {
    long[] slots = new long[rows];
    return new KeyedBatch(
        input,
        List.of(new KeyVector(slots, null)),
        new ColumnBatch(rows, Collections.nCopies(width, ColumnVector.ofNumbers(slots))));
  }
}
