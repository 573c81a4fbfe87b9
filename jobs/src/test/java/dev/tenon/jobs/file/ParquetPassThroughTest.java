package dev.tenon.jobs.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.text.Typing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Flink has no type for comes out of a Parquet file as it went in. */
class ParquetPassThroughTest {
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

  private void write(String file, String select, Field... fields) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    MessageSerializer.serialize(
        new WriteChannel(Channels.newChannel(bytes)), new Schema(List.of(fields)));
    Files.createDirectories(folder.path.resolve(file).getParent());
    duck.query(
        "COPY (%s) TO '~/%s' (KV_METADATA {'ARROW:schema': '%s'})"
            .formatted(select, file, Base64.getEncoder().encodeToString(bytes.toByteArray())));
  }

  private String metadata(String file, String key) throws SQLException {
    return duck.query(
            "SELECT decode(value) FROM parquet_kv_metadata('~/%s') WHERE decode(key) = '%s'"
                .formatted(file, key))
        .get(0);
  }

  private Schema arrowSchema(String file) throws Exception {
    byte[] message = Base64.getDecoder().decode(metadata(file, "ARROW:schema"));
    return MessageSerializer.deserializeSchema(
        new ReadChannel(Channels.newChannel(new ByteArrayInputStream(message))));
  }

  private static Field duration(TimeUnit unit) {
    return Field.nullable("wait", new ArrowType.Duration(unit));
  }

  @Test
  void keepsUnsignedWidthsUuidsAndIntervals() throws Exception {
    duck.query(
        """
        COPY (SELECT unnest([255, 0, NULL])::UTINYINT a, unnest([65535, 1, NULL])::USMALLINT b, unnest([4294967295, 1, NULL])::UINTEGER c,
          unnest([18446744073709551615, 128, NULL, 0])::UBIGINT d, UUID '00112233-4455-6677-8899-aabbccddeeff' u, INTERVAL '1 month 2 seconds' i) TO '~/in.parquet'
        """);
    folder.copy("in.parquet", "out.parquet");
    for (String query :
        List.of(
            "SELECT whole::TEXT FROM '~/%s' whole",
            "SELECT column_type FROM (DESCRIBE '~/%s')",
            "SELECT stats_min_value || ' ' || stats_max_value FROM parquet_metadata('~/%s') WHERE column_id < 4")) {
      assertThat(duck.query(query.formatted("out.parquet")))
          .isEqualTo(duck.query(query.formatted("in.parquet")));
    }
  }

  @Test
  void keepsZonesDurationsAndCategories() throws Exception {
    Field[] fields = {
      Field.nullable("sent", new ArrowType.Timestamp(TimeUnit.MICROSECOND, "Asia/Tokyo")),
      Field.nullable("seen", new ArrowType.Timestamp(TimeUnit.MICROSECOND, "+05:30")),
      duration(TimeUnit.SECOND),
      new Field(
          "rating",
          new FieldType(
              true,
              ArrowType.Utf8.INSTANCE,
              new DictionaryEncoding(3, true, null),
              Map.of("a", "b")),
          List.of())
    };
    write(
        "in.parquet",
        "SELECT now() sent, now() seen, 5::BIGINT wait, unnest(['A', 'B', 'C', 'unrated as yet'])::ENUM('unrated as yet', 'B', 'C', 'A') rating",
        fields);

    SourceFilter firstTwo = new SourceFilter(null, new SourceFilter.RowRange(0, 2), null);
    try (FileInput input = folder.open(folder.table("in.parquet"));
        OutputStream out = Files.newOutputStream(folder.path.resolve("out.parquet"))) {
      folder.write(
          new FileScan(input, input.schema(name -> Typing.ALWAYS), firstTwo, null, List.of(), "t"),
          FileFormat.PARQUET,
          out);
    }

    assertThat(arrowSchema("out.parquet").getFields()).containsExactly(fields);
    assertThat(folder.schema("out.parquet").column(3).provenance().form())
        .isEqualTo(
            new Provenance.Categories(
                List.of("unrated as yet", "B", "C", "A"), true, Map.of("a", "b")));
    assertThat(duck.query("SELECT rating FROM '~/out.parquet'")).containsExactly("A", "B");
    assertThat(
            duck.query(
                "SELECT stats_max_value FROM parquet_metadata('~/out.parquet') WHERE column_id = 3"))
        .containsExactly("B");
    assertThat(metadata("out.parquet", "pandas"))
        .contains("Asia/Tokyo", "+05:30", "timedelta64[s]")
        .isEqualTo(arrowSchema("out.parquet").getCustomMetadata().get("pandas"));
  }

  @Test
  void keepsADtypeThatHasNulls() throws Exception {
    duck.query(
        """
        COPY (SELECT NULL::BIGINT n) TO '~/in.parquet' (KV_METADATA {pandas: '{"columns": [{"name": "n", "numpy_type": "Int64"}]}'})
        """);
    folder.copy("in.parquet", "out.parquet");
    assertThat(metadata("out.parquet", "pandas")).contains("\"numpy_type\":\"Int64\"");
  }

  @Test
  void anUnsignedColumnThatMeetsASignedOneIsSigned() throws Exception {
    write("t/a.parquet", "SELECT 255::UTINYINT n");
    write("t/b.parquet", "SELECT -1::SMALLINT n");
    folder.copy("t", "out.parquet");
    assertThat(duck.query("SELECT n FROM '~/out.parquet'")).containsExactly("255", "-1");
  }

  @Test
  void refusesToMixDurationsInDifferentUnits() throws Exception {
    write("t/a.parquet", "SELECT 1::BIGINT wait", duration(TimeUnit.SECOND));
    write("t/b.parquet", "SELECT 2::BIGINT wait", duration(TimeUnit.NANOSECOND));
    assertThatThrownBy(() -> folder.read("t"))
        .hasMessageContainingAll(
            "t/a.parquet", "t/b.parquet", "different units", "--type wait=BIGINT");
    folder.flags("--type wait=BIGINT");
    assertThat(folder.read("t")).isEqualTo("wait\n1\n2\n");
  }

  @Test
  void readsAFileWhoseArrowSchemaIsDamaged() throws Exception {
    duck.query("COPY (SELECT 1 n) TO '~/t.parquet' (KV_METADATA {'ARROW:schema': '/////xAAAAA='})");
    assertThat(folder.read("t.parquet")).isEqualTo("n\n1\n");
  }
}
