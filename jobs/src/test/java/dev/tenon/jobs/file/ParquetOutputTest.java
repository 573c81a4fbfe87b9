package dev.tenon.jobs.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.ScratchDirectory;
import dev.tenon.jobs.file.parquet.ParquetFormat;
import dev.tenon.jobs.file.write.OutputAssembly;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockSequencer;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.table.types.logical.BigIntType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB reads the pages, statistics and row groups that Tenon writes. */
class ParquetOutputTest {

  private Folder folder;
  private Duck duck;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException, SQLException {
    folder = new Folder(directory);
    duck = new Duck(folder.path);
  }

  @AfterEach
  void stop() throws SQLException {
    duck.close();
  }

  private List<String> chunks(String file, String expression) throws SQLException {
    return duck.query(
        "SELECT concat_ws(' ', path_in_schema, %s) FROM parquet_metadata('~/%s') ORDER BY row_group_id, column_id"
            .formatted(expression, file));
  }

  @Test
  void usesDictionariesWhereTheyPayAndKeepsEveryValueAndBound() throws Exception {
    duck.query(
        """
        COPY (SELECT i id, (hash(i) % 7)::TINYINT - 3::TINYINT few, (i // 1000)::INT runs, CASE WHEN i > 40000 THEN i ELSE 1 END grows,
          CASE WHEN hash(i) % 3 > 0 THEN 'é' || repeat('x', (hash(i) % 20)::INT) END symbol, 'order-' || hash(i) AS name,
          CASE WHEN i > 70000 THEN hash(i) % 2 = 0 END flag, NULL::INT nothing, (hash(i) % 100)::FLOAT - 50.5::FLOAT px,
          -1 / (i + 1) negative, TIMESTAMP '1969-12-31' + to_microseconds(i * 1000001) ts, (i - 50000)::DECIMAL(8, 2) cents
          FROM range(100000) t(i)) TO '~/in.parquet'
        """);
    folder.copy("in.parquet", "out.parquet");

    assertThat(
            duck.query(
                "SELECT count(*) FROM (FROM read_parquet('~/in.parquet', file_row_number = true) INTERSECT FROM read_parquet('~/out.parquet', file_row_number = true))"))
        .containsExactly("100000");
    String bounds = "stats_min_value, stats_max_value, stats_null_count";
    assertThat(chunks("out.parquet", bounds)).hasSize(12).isEqualTo(chunks("in.parquet", bounds));
    assertThat(
            duck.query(
                "SELECT path_in_schema FROM parquet_metadata('~/out.parquet') WHERE dictionary_page_offset > 0 AND stats_null_count < 100000"))
        .containsExactly("few", "runs", "grows", "symbol", "px");
    assertThat(chunks("out.parquet", "encodings")).contains("grows PLAIN, PLAIN_DICTIONARY, RLE");
  }

  @Test
  void boundsCoverBothZerosAndAreLeftOutWithNaN() throws Exception {
    duck.query(
        "COPY (FROM (VALUES (0::DOUBLE, 1::DOUBLE, repeat('x', 2000)), (0, 'NaN'::DOUBLE, 'a')) t(zero, nan, long)) TO '~/in.parquet'");
    folder.copy("in.parquet", "out.parquet");
    assertThat(chunks("out.parquet", "stats_min_value, stats_max_value"))
        .containsExactly("zero -0.0 0.0", "nan", "long");
  }

  /** Blocks of 10,000 numbers from one up to another, each linked to the one before. */
  private static void writeRun(Encoding.Writer task, int from, int to) throws IOException {
    BlockSequencer run = new BlockSequencer();
    for (long first = from; first < to; first += 10_000) {
      ColumnVector numbers =
          new ColumnVector(
              FieldStorage.IN_SLOT,
              LongStream.range(first, first + 10_000).toArray(),
              null,
              ColumnVector.NO_NANOS,
              ColumnVector.NO_HEAP);
      task.write(
          run.next(Block.of(0, new ColumnBatch(10_000, List.of(numbers)), new byte[0], first)));
    }
  }

  @Test
  void longRunsKeepTheirRowGroupsAndShortOnesShareTheirs() throws Exception {
    TableSchema table = TableSchema.of("t", List.of(Column.of("n", new BigIntType())));
    try (ScratchDirectory scratch = ScratchDirectory.temporary("t", folder.terminal);
        OutputStream out = Files.newOutputStream(folder.path.resolve("out.parquet"))) {
      OutputAssembly assembly =
          new OutputAssembly.Stretches(
              scratch.directory(), (Encoding.Container) new ParquetFormat().encoding(table));
      try (Encoding.Writer failed = assembly.taskFiles().open(1)) {
        writeRun(failed, 0, 40_000);
        writeRun(failed, 80_000, 130_000);
      }
      try (Encoding.Writer first = assembly.taskFiles().open(0);
          Encoding.Writer second = assembly.taskFiles().open(1)) {
        writeRun(first, 80_000, 1_180_000);
        writeRun(first, 50_000, 70_000);
        writeRun(second, 1_180_000, 1_190_000);
        writeRun(second, 0, 50_000);
        writeRun(second, 70_000, 80_000);
      }
      assembly.writeTo(out);
    }
    assertThat(chunks("out.parquet", "stats_min_value, stats_max_value"))
        .containsExactly(
            "n 0 49999",
            "n 50000 79999",
            "n 80000 1128575",
            "n 1128576 1179999",
            "n 1180000 1189999");
    assertThat(
            duck.query(
                "SELECT count(*) FROM read_parquet('~/out.parquet', file_row_number = true) WHERE n = file_row_number"))
        .containsExactly("1190000");
  }
}
