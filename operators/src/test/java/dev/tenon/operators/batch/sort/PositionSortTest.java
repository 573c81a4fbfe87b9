package dev.tenon.operators.batch.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.rows.Tally;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PositionSortTest {
  @ParameterizedTest
  @ValueSource(longs = {100, 1L << 40})
  void restoresTheOrderOfShuffledRows(long seemingBytes) throws Exception {
    List<String> rows =
        IntStream.range(0, 20_000).mapToObj(i -> i * 7919 % 20_011 + ",v" + i).toList();
    BatchJob job = new BatchJob(3);
    BatchTable table = job.table(BatchJob.schema("t", "k,v", rows).withKey(List.of("k")), rows);
    BatchTable ordered =
        PositionSort.restore(
            BatchJob.seeming(seemingBytes, LastVersions.perKey("scattered", table)));

    assertThat(ordered.inOrder()).isTrue();
    assertThat(job.run(ordered)).isEqualTo(rows);
  }

  @Test
  void leavesATableThatIsInOrder() {
    BatchTable table = new BatchJob(2).table("t", "k", "1");

    assertThat(PositionSort.restore(table)).isSameAs(table);
  }

  @Test
  void givesEachTaskARangeOfAboutTheSameSize() throws Exception {
    List<String> rows = IntStream.range(0, 30_000).mapToObj(i -> "r" + i).toList();
    BatchJob job = new BatchJob(3);
    BatchInputs table = BatchInputs.of(job.table(BatchJob.schema("t", "v", rows), rows));
    new Sorting(
            "count",
            table.schemas().get(0),
            (sorted, task) -> {
              String thread = Thread.currentThread().getName();
              for (KeyedBatch batch; (batch = sorted.get(0).next()) != null; ) {
                task.tallies()
                    .add(
                        thread.replaceAll(".*\\((\\d)/3.*", "$1"),
                        Tally.What.ROWS_IN,
                        batch.rowCount());
              }
            })
        .byRange(table, SortKeys.POSITIONS);

    job.run();

    for (int task = 1; task <= 3; task++) {
      assertThat((Long) job.accumulator(Tally.What.ROWS_IN.of("" + task)))
          .isBetween(9_000L, 11_000L);
    }
  }
}
