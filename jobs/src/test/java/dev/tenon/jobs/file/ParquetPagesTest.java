package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.read.PieceReader;
import dev.tenon.jobs.file.read.PieceSplit;
import dev.tenon.jobs.file.read.ScanPiece;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading a page at a time: every layout of pages, and what is made of damaged ones. */
class ParquetPagesTest {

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

  /** Writes rows in one row group of small pages that are not aligned, and returns them as CSV. */
  private String writePages(WriterVersion version, boolean dictionary, int rows)
      throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            """
        message m { required int64 n; optional int32 small (INT_8); optional binary text (STRING);
          optional boolean flag; optional double real; optional fixed_len_byte_array(5) px (DECIMAL(11,2));
          optional int64 at (TIMESTAMP(MICROS,true)); }
        """);
    Random random = new Random(rows);
    StringBuilder csv = new StringBuilder("n,small,text,flag,real,px,at\n");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(folder.path.resolve("t.parquet")))
            .withType(schema)
            .withWriterVersion(version)
            .withDictionaryEncoding(dictionary)
            .withByteStreamSplitEncoding(!dictionary)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withPageSize(700)
            .withDictionaryPageSize(2000)
            .build()) {
      for (long n = 0; n < rows; n++) {
        SimpleGroup row = new SimpleGroup(schema);
        row.append("n", n);
        csv.append(n);
        if (n / 500 % 3 == 1 || (n / 500 % 3 == 2 && random.nextBoolean())) {
          csv.append(",,,,,,\n");
        } else {
          int small = random.nextInt(-128, 128);
          String text = "é".repeat(random.nextInt(6)) + random.nextLong(1 + n / 50);
          long cents = random.nextLong(-99_999_999_999L, 99_999_999_999L) >> random.nextInt(36);
          long seconds = random.nextInt();
          byte[] px = Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(cents).array(), 3, 8);
          row.append("small", small)
              .append("text", text)
              .append("flag", small > 0)
              .append("real", small / 4.0)
              .append("px", Binary.fromConstantByteArray(px))
              .append("at", seconds * 1_000_000 + 1);
          csv.append(
              ",%s,%s,%s,%s,%s,%s\n"
                  .formatted(
                      small,
                      text,
                      small > 0,
                      small / 4.0,
                      BigDecimal.valueOf(cents, 2),
                      Instant.ofEpochSecond(seconds, 1000)));
        }
        writer.write(row);
      }
    }
    return csv.toString();
  }

  private FileScan scan(SourceFilter filter) {
    FileInput input = folder.open(folder.table("t.parquet"));
    return new FileScan(input, input.schema(name -> Typing.NEVER), filter, null, List.of(), "t");
  }

  @ParameterizedTest
  @CsvSource({"PARQUET_1_0, true", "PARQUET_1_0, false", "PARQUET_2_0, true", "PARQUET_2_0, false"})
  void readsEveryEncodingAcrossPagesAndPieces(WriterVersion version, boolean dictionary)
      throws IOException {
    String csv = writePages(version, dictionary, 6000);
    assertThat(folder.read("t.parquet")).isEqualTo(csv);

    folder.pieceBytes = 7000;
    assertThat(folder.read("t.parquet")).isEqualTo(csv);
    SourceFilter range = new SourceFilter(null, new SourceFilter.RowRange(1234, 4321), null);
    assertThat(folder.read(scan(range), FileFormat.CSV).lines().skip(1))
        .containsExactlyElementsOf(csv.lines().skip(1 + 1234).limit(4321 - 1234).toList());
  }

  @Test
  void dividesALargeRowGroupIntoPiecesOfLinkedColumnBlocks() throws IOException {
    writePages(WriterVersion.PARQUET_1_0, true, 6000);
    folder.pieceBytes = 8 * 2000;
    List<ScanPiece> pieces = ScanPiece.plan(0, scan(SourceFilter.NONE));
    assertThat(pieces)
        .extracting(piece -> piece.piece().countRows(0))
        .containsExactly(2000L, 2000L, 2000L);

    // As after a restart: the first 10 rows of the second piece have been sent.
    try (PieceReader reader = new PieceReader(pieces.get(1), new PieceSplit(1, 10))) {
      Block first = reader.next();
      Block second = reader.next();

      assertThat(first.columns().vector(0).slots()[0]).isEqualTo(2010);
      assertThat(new BigInteger(first.start())).isEqualTo((1L << 40) + 10);
      assertThat(second.follows(first.start())).isTrue();
    }
  }

  @Test
  void keepsBlocksSmallWhenADictionaryHasLargeValues() throws Exception {
    duck.query(
        "COPY (SELECT repeat('x', 300000) s FROM range(100)) TO '~/t.parquet' (STRING_DICTIONARY_PAGE_SIZE_LIMIT 1000000)");
    try (PieceReader reader =
        new PieceReader(ScanPiece.plan(0, scan(SourceFilter.NONE)).get(0), new PieceSplit(0, 0))) {
      assertThat(reader.next().encode().length).isBetween(300_000, 3_000_000);
    }
  }

  @Test
  void namesTheRowOfAValueThatItRefuses() throws Exception {
    duck.query(
        "COPY (SELECT i, CASE i WHEN 5000 THEN TIMESTAMP '12000-01-01' WHEN 4999 THEN TIMESTAMP 'infinity' END ts FROM range(6000) t(i)) TO '~/t.parquet'");
    assertThatThrownBy(() -> folder.read("t.parquet"))
        .hasMessageStartingWith("t.parquet, row 5001: in column \"ts\"")
        .hasMessageContaining("outside the years");

    duck.query("COPY (SELECT repeat('x', i * 9000000) s FROM range(3) t(i)) TO '~/long.parquet'");
    assertThatThrownBy(() -> folder.read("long.parquet"))
        .hasMessage("long.parquet, row 3: the row is longer than the limit of 16 MiB");
  }

  @Test
  void readsALogicalTypeFromANewerWriterAsItsBytes() throws Exception {
    duck.query("COPY (SELECT UUID '61626364-6566-6768-696a-6b6c6d6e6f70' id) TO '~/t.parquet'");
    String known = Files.readString(folder.path.resolve("t.parquet"), ISO_8859_1);
    // In Thrift's compact form, member 14 of the union becomes member 9, which has no meaning yet.
    folder.write("t.parquet", known.replace("\u00ec\0\0", "\u009c\0\0").getBytes(ISO_8859_1));
    assertThat(folder.read("t.parquet")).isEqualTo("id\nabcdefghijklmnop\n");
  }

  @Test
  void readsHalfFloats() throws IOException {
    MessageType schema =
        Types.buildMessage()
            .required(PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
            .length(2)
            .as(LogicalTypeAnnotation.float16Type())
            .named("h")
            .named("m");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(folder.path.resolve("t.parquet")))
            .withType(schema)
            .build()) {
      for (int bits : new int[] {0x3e00, 0xfbff, 0x8000, 0x7c00, 0x7e00}) {
        SimpleGroup row = new SimpleGroup(schema);
        row.append("h", Binary.fromConstantByteArray(new byte[] {(byte) bits, (byte) (bits >> 8)}));
        writer.write(row);
      }
    }
    assertThat(folder.read("t.parquet")).isEqualTo("h\n1.5\n-65504.0\n-0.0\nInfinity\nNaN\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"uncompressed", "snappy"})
  void anyDamagedByteGivesRowsOrARefusalThatNamesTheFile(String codec) throws Exception {
    duck.query(
        "COPY (SELECT i, nullif(i % 3, 0) few, 'symbol-' || i % 2 s, i::TEXT t, [i] l FROM range(20) t(i)) TO '~/t.parquet' (COMPRESSION '"
            + codec
            + "')");
    byte[] whole = Files.readAllBytes(folder.path.resolve("t.parquet"));
    Random random = new Random(1);
    int refusals = 0;
    for (int at = 0; at < whole.length; at++) {
      byte[] damaged = whole.clone();
      damaged[at] = (byte) (damaged[at] ^ random.nextInt(1, 256));
      try {
        folder.read(folder.write("damaged.parquet", damaged));
      } catch (UserException e) {
        assertThat(e).hasMessageContaining("damaged.parquet");
        refusals++;
      }
    }
    assertThat(refusals).isGreaterThan(whole.length / 4);
  }

  @Test
  void refusesAPageThatFailsItsChecksum() throws Exception {
    folder.copy(folder.write("t.csv", "s\nabcdefgh\n"), "t.parquet");
    String whole = Files.readString(folder.path.resolve("t.parquet"), ISO_8859_1);
    folder.write("t.parquet", whole.replaceFirst("abcdefgh", "abcdefgi").getBytes(ISO_8859_1));
    assertThatThrownBy(() -> folder.read("t.parquet"))
        .hasMessage("cannot read t.parquet: it is damaged at or after row 1");
  }
}
