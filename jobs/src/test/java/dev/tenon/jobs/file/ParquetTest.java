package dev.tenon.jobs.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.options.FileTarget;
import dev.tenon.jobs.file.read.ScanPiece;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DuckDB writes the files that Tenon reads, and reads those that it writes. */
class ParquetTest {
  private static final String EVERY_TYPE =
      """
      SELECT true a, -8::TINYINT b, 255::UTINYINT c, 65535::USMALLINT d, 4294967295::UINTEGER e,
        18446744073709551615::UBIGINT f, 0.1::FLOAT g, 0.1::DOUBLE h, -1.5::DECIMAL(4,2) i,
        -123456789012.5::DECIMAL(18,1) j, -12345678901234567890123.45::DECIMAL(30,2) k, 'Zoë' l,
        '\\x00a'::BLOB m, DATE '0001-01-01' n, TIME '09:30:00.000001' o,
        TIMESTAMP_NS '1969-12-31 23:59:59.999999999' p, TIMESTAMPTZ '2024-06-01 09:00:00+01' q,
        [[1, NULL], [], NULL] r, {'x': [DATE '2024-01-02'], 'y': NULL::INT} s, MAP {'k': 1.5, 'j': NULL} t
      """;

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

  @ParameterizedTest
  @ValueSource(strings = {"uncompressed", "snappy", "gzip", "zstd", "lz4_raw"})
  void readsEveryType(String codec) throws Exception {
    duck.query(
        "COPY (%s, UUID '00112233-4455-6677-8899-aabbccddeeff' u) TO '~/t.parquet' (COMPRESSION '%s')"
            .formatted(EVERY_TYPE, codec));
    assertThat(folder.read(folder.table("t.parquet"), FileFormat.JSONL))
        .isEqualToIgnoringWhitespace(
            """
        {"a": true, "b": -8, "c": 255, "d": 65535, "e": 4294967295, "f": 18446744073709551615,
         "g": 0.1, "h": 0.1, "i": -1.50, "j": -123456789012.5, "k": -12345678901234567890123.45,
         "l": "Zoë", "m": "AGE=", "n": "0001-01-01", "o": "09:30:00.000001",
         "p": "1969-12-31T23:59:59.999999999", "q": "2024-06-01T08:00:00Z",
         "r": [[1, null], [], null], "s": {"x": ["2024-01-02"], "y": null},
         "t": {"k": 1.5, "j": null}, "u": "00112233-4455-6677-8899-aabbccddeeff"}
        """);
  }

  @Test
  void writesEveryTypeAsItWasRead() throws Exception {
    duck.query(
        "COPY (%s UNION ALL BY NAME SELECT false a) TO '~/in.parquet'".formatted(EVERY_TYPE));
    folder.copy("in.parquet", "out.parquet");

    assertThat(duck.query("SELECT whole::TEXT FROM '~/out.parquet' whole"))
        .hasSize(2)
        .isEqualTo(duck.query("SELECT whole::TEXT FROM '~/in.parquet' whole"));
  }

  @Test
  void readsOlderLayouts() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { optional int96 at; repeated int32 bare; optional group list (LIST) { repeated int32 array; } }");
    SimpleGroup row = new SimpleGroup(schema);
    row.append("at", new NanoTime(2_460_311, 1).toBinary())
        .append("bare", 1)
        .append("bare", 2)
        .addGroup("list")
        .append("array", 3);
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(folder.path.resolve("t.parquet")))
            .withType(schema)
            .build()) {
      writer.write(row);
      writer.write(new SimpleGroup(schema));
    }
    assertThat(folder.read("t.parquet"))
        .isEqualTo("at,bare,list\n2024-01-01T00:00:00.000000001,\"[1,2]\",[3]\n,[],\n");
  }

  @Test
  void typesTextAndKeepsItsOrder() throws Exception {
    folder.pieceBytes = 1 << 20;
    folder.write(
        "in.csv",
        "id,zip,px,at\n"
            + IntStream.range(0, 500_000)
                .mapToObj(i -> i + ",007,1.5,2024-01-02 09:30:00\n")
                .collect(Collectors.joining()));
    folder.copy("in.csv", "out.parquet");
    assertThat(duck.query("SELECT column_type FROM (DESCRIBE '~/out.parquet')"))
        .containsExactly("BIGINT", "VARCHAR", "DOUBLE", "TIMESTAMP");
    assertThat(
            duck.query(
                "SELECT count(*) FROM read_parquet('~/out.parquet', file_row_number = true) WHERE id = file_row_number"))
        .containsExactly("500000");

    folder.copy(
        folder.table("in.csv"),
        new FileTarget("t", "", "any.parquet", folder.path.toString(), null, false));
    assertThat(duck.query("SELECT count(DISTINCT id) || ' ' || count(*) FROM '~/any.parquet'"))
        .containsExactly("500000 500000");
    assertThat(duck.query("SELECT decode(value) FROM parquet_kv_metadata('~/any.parquet')").get(0))
        .contains("\"start\":0,\"stop\":500000,\"step\":1");
  }

  @Test
  void carriesAnIndexThrough() throws Exception {
    duck.query(
        """
        COPY (SELECT 1 px, TIMESTAMPTZ '2024-06-01 08:00:00Z' __index_level_0__) TO '~/in.parquet' (KV_METADATA {pandas: '{
          "index_columns": ["__index_level_0__"],
          "columns": [{"name": null, "field_name": "__index_level_0__", "metadata": {"timezone": "Europe/London"}}]}'})
        """);
    folder.copy("in.parquet", "out.parquet");
    for (String name : List.of("in.parquet", "out.parquet")) {
      assertThat(folder.schema(name).index())
          .isEqualTo(new Index.Levels(List.of(new Index.Level("index", false, "Europe/London"))));
    }
    assertThat(
            duck.query(
                    "SELECT decode(value) FROM parquet_kv_metadata('~/out.parquet') WHERE key = 'pandas'")
                .get(0))
        .contains("datetime64[us]");
  }

  @Test
  void skipsColumnsAndRowGroups() throws Exception {
    duck.query(
        "COPY (SELECT i, DATE '2000-01-01' + i::INT d, 'x' s FROM range(8192) t(i)) TO '~/t.parquet' (ROW_GROUP_SIZE 2048)");
    FileInput input = folder.open(folder.table("t.parquet"));
    TableSchema schema = input.schema(name -> Typing.NEVER).withTime("d");
    ColumnBound bound = new ColumnBound("i", ColumnBound.Op.EQ, BigDecimal.valueOf(4095));
    List<String> lines =
        folder
            .read(
                new FileScan(input, schema, SourceFilter.NONE, Set.of("i"), List.of(bound), "t"),
                FileFormat.CSV)
            .lines()
            .toList();
    assertThat(lines).hasSize(1 + 2048).endsWith("4095,2011-03-19,");

    SourceFilter range =
        new SourceFilter(new SourceFilter.TimeRange("2011-03-20", "2011-03-21"), null, null);
    FileScan scan = new FileScan(input, schema, range, null, List.of(), "t");
    assertThat(ScanPiece.plan(0, scan))
        .extracting(piece -> piece.piece().countRows(0))
        .containsExactly(2048L);
    assertThat(folder.read(scan, FileFormat.CSV))
        .isEqualTo("i,d,s\n4096,2011-03-20,x\n4097,2011-03-21,x\n");
  }

  @Test
  void linesUpPartsWhoseColumnsDiffer() throws Exception {
    folder.write("t/day=3/c.csv", "id\n0.5\n");
    duck.query("COPY (SELECT 1::INT id, 'a' s) TO '~/t/a.parquet'");
    duck.query("COPY (SELECT true ok, 9007199254740992::BIGINT id) TO '~/t/b.parquet'");
    assertThat(folder.read("t"))
        .isEqualTo("id,s,ok,day\n1.0,a,,\n9007199254740992.0,,true,\n0.5,,,3\n");

    duck.query("COPY (SELECT 'x' id) TO '~/t/c.parquet'");
    assertThatThrownBy(() -> folder.read("t"))
        .hasMessageContainingAll("t/a.parquet", "t/c.parquet", "INT", "STRING");
  }

  @Test
  void castsToADeclaredType() throws Exception {
    duck.query("COPY (SELECT unnest(['7', 'x']) id) TO '~/t.parquet'");
    folder.flags("--type id=BIGINT");
    assertThat(folder.schema("t.parquet").column(0)).isEqualTo(Column.of("id", new BigIntType()));
    assertThatThrownBy(() -> folder.read("t.parquet"))
        .hasMessage("t.parquet, row 2: in column \"id\", \"x\" does not fit the type BIGINT");
  }

  @Test
  void refusesAFileThatIsCutShortOrDamaged() throws Exception {
    duck.query("COPY (SELECT md5(i::TEXT) s FROM range(100) t(i)) TO '~/t.parquet'");
    byte[] whole = Files.readAllBytes(folder.path.resolve("t.parquet"));
    folder.write("cut.parquet", Arrays.copyOf(whole, whole.length - 1));
    Arrays.fill(whole, 4, 200, (byte) -1);
    folder.write("damaged.parquet", whole);
    for (String name : List.of("cut.parquet", "damaged.parquet")) {
      assertThatThrownBy(() -> folder.read(name))
          .isInstanceOf(UserException.class)
          .hasMessageStartingWith("cannot read " + name);
    }
  }
}
