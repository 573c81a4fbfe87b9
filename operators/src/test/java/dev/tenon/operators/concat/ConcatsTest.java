package dev.tenon.operators.concat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.ConcatLayout;
import dev.tenon.schemas.spec.Concat;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.table.types.logical.BigIntType;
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

  @Test
  void blocksOfColumnsStaySoAndFollowOneAnotherWithinAnInput() {
    Column n = Column.of("n", new BigIntType());
    TableSchema table = TableSchema.of("t", List.of(n));
    ConcatLayout layout =
        ConcatLayout.of(
            "all", List.of(table, table), Concat.outer().sourceColumn("from"), warning -> {});
    AligningFunction function = new AligningFunction(layout, List.of("first file", "second file"));
    function.open(DefaultOpenContext.INSTANCE);
    ColumnBatch two =
        new ColumnBatch(
            2,
            List.of(
                new ColumnVector(
                    FieldStorage.IN_SLOT,
                    new long[] {7, 8},
                    null,
                    ColumnVector.NO_NANOS,
                    ColumnVector.NO_HEAP)));
    Block head = Block.of(1, two, new byte[0], 0);
    Block tail = Block.of(1, two, new byte[0], 2).after(head.start());
    List<Block> out = new ArrayList<>();
    for (Block block : List.of(head, tail, head, tail.ofInput(0))) {
      function.flatMap(block, new ListCollector<>(out));
    }

    assertThat(out.get(0).columns().vector(0)).isSameAs(two.vector(0));
    assertThat(out.get(1).follows(out.get(0).start())).isTrue();
    assertThat(out.get(3).follows(out.get(2).start())).isFalse();
    assertThat(Arrays.compareUnsigned(out.get(3).start(), out.get(0).start())).isNegative();
    List<String> rows = new ArrayList<>();
    for (Block.Cursor cursor = out.get(1).cursor(); cursor.next(); ) {
      rows.add(cursor.row().getLong(0) + " " + cursor.row().getString(1));
    }
    assertThat(rows).containsExactly("7 second file", "8 second file");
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
