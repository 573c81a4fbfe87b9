package dev.tenon.operators.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.ListScan;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Merge;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.runtime.client.JobExecutionException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrderedMergeTest {
  private static List<String> rows(Random random, int oneIn, String tag) {
    return new ArrayList<>(
        IntStream.range(0, 3000)
            .filter(id -> random.nextInt(oneIn) == 0)
            .mapToObj(id -> id + "," + tag + id)
            .toList());
  }

  /** Runs the merge of scans, and checks it against the one that sorts. */
  private static void check(List<List<String>> tables, Merge spec) throws Exception {
    BatchJob job = new BatchJob(3);
    List<ListScan> scans =
        IntStream.range(0, tables.size())
            .mapToObj(i -> ListScan.of("t" + i, "id,v" + i, tables.get(i), 40, 2 + i))
            .toList();
    try {
      Supplier<List<String>> sorted =
          job.collect(
              Merges.merge(
                  "sorted", job.inputs(scans.stream().map(Scan::schema).toList(), tables), spec));
      assertThat(job.run(Merges.inOrder(job.env(), "m", List.copyOf(scans), spec).orElseThrow()))
          .isNotEmpty()
          .isEqualTo(sorted.get());
      assertThat(job.accumulator(Tally.What.ROWS_IN.of("t0")))
          .isEqualTo((long) tables.get(0).size());
    } finally {
      scans.forEach(ListScan::close);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FULL", "INNER"})
  void inputsInKeyOrderGiveTheRowsOfTheSort(JoinKind how) throws Exception {
    Random random = new Random(how.ordinal());
    List<String> endsEarly = new ArrayList<>(rows(random, 2, "c").subList(0, 600));
    endsEarly.add(",no key");
    check(
        List.of(rows(random, 1, "a"), rows(random, 7, "b"), endsEarly),
        new Merge(List.of("id"), how, null));
  }

  @ParameterizedTest
  @ValueSource(ints = {70, 1010, 1590, 2955})
  void aRowOutOfOrderIsNoticedWhereverItIs(int place) {
    Random random = new Random(place);
    List<String> spoilt = rows(random, 1, "a");
    spoilt.add(place, (place < 1500 ? 9999 : -1) + ",astray");
    assertThatThrownBy(() -> check(List.of(spoilt, rows(random, 3, "b")), Merge.on("id")))
        .isInstanceOf(JobExecutionException.class)
        .hasRootCauseInstanceOf(WrongGuess.class);
  }
}
