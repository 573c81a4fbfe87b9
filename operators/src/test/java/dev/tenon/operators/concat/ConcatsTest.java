package dev.tenon.operators.concat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.spec.Concat;
import java.time.ZoneId;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ConcatsTest {
  private final BatchJob job = new BatchJob(3);

  @Test
  void appendsInInputOrderAndNamesTheSource() throws Exception {
    BatchTable all =
        concat(
            Concat.outer().sourceColumn("from"),
            job.table("a", "id,x", "2,p", "1,", "2,p"),
            job.table("b", "y,id", "q,3", ",1.50"));

    assertThat(all.schema().names()).containsExactly("id", "x", "y", "from");
    assertThat(all.inOrder()).isTrue();
    assertThat(job.run(all)).containsExactly("2,p,,a", "1,,,a", "2,p,,a", "3,,q,b", "1.50,,,b");
  }

  @Test
  void keepsTheFirstOfRowsWithEqualValuesWhateverTheirSource() throws Exception {
    BatchTable all =
        concat(
            Concat.outer().withoutDuplicates().sourceColumn("from"),
            job.table("a", "id,x", "2,p", "1,", "2,p"),
            job.table("b", "y,id", "q,3", ",1.0", "q,1"));

    assertThat(job.run(all)).containsExactly("2,p,,a", "1,,,a", "3,,q,b", "1,,q,b");
  }

  @Test
  void typedBackfillFillsMissingColumnsButNotNulls() throws Exception {
    BatchTable all =
        concat(
            Concat.outer().backfill(Concat.Backfill.TYPED),
            job.table("a", "id,n,ok,px,s", "1,5,true,1.5,x", "2,,,,"),
            job.table("b", "id", "3"));

    assertThat(job.run(all)).containsExactly("1,5,true,1.5,x", "2,,,,", "3,0,false,NaN,");
  }

  @Test
  void bringsZonelessTimesIntoAColumnOfInstants() throws Exception {
    BatchTable all =
        concat(
            Concat.inner().zone(ZoneId.of("Europe/London")),
            job.table("a", "t,x", "2024-06-01T09:00:00,p"),
            job.table("b", "t", "2024-06-01T09:00:00-04:00"));

    assertThat(job.run(all)).containsExactly("2024-06-01T08:00:00Z", "2024-06-01T13:00:00Z");
  }

  private static BatchTable concat(Concat spec, BatchTable... tables) {
    return Concats.concat(
        "all",
        BatchInputs.union(Arrays.stream(tables).map(BatchInputs::of).toList()),
        spec,
        warning -> {
          throw new AssertionError(warning);
        });
  }
}
