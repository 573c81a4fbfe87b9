package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.options.FileTarget;
import dev.tenon.jobs.file.options.ReadOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.TimeStampSecTZVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArrowTest {
  private static final String TYPES =
      "--type i=TINYINT --type f=FLOAT --type m=DECIMAL(20,2) --type list=ARRAY<ARRAY<INT>> --type map=MAP<STRING,DATE> --type row=ROW<a INT,b ARRAY<STRING>> --type bytes=BYTES";
  private static final String ROWS =
      """
      {"i":1,"f":0.5,"m":1.50,"list":[[1,null],[],null],"map":{"k":"2024-01-02","n":null},"row":{"a":null,"b":["é"]},"bytes":null,"yes":true,"day":"infinity","ts":"2024-01-02T09:30:00.123456789","at":"2024-01-02T09:30:00Z","clock":"09:30:00.000000001","s":"007"}
      {"i":null,"f":null,"m":null,"list":null,"map":null,"row":null,"bytes":null,"yes":null,"day":null,"ts":null,"at":null,"clock":null,"s":null}
      """;

  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
  }

  @ParameterizedTest
  @CsvSource({
    "t.arrow, true",
    "t.feather, false",
    "t.arrows, true",
    "t.arrows, false",
    "t.arrow/, false"
  })
  void keepsEveryTypeAcrossBatchesAndTasks(String name, boolean ordered) throws Exception {
    folder.flags(TYPES);
    folder.pieceBytes = 50_000;
    folder.copy(
        folder.table(folder.write("t.jsonl", ROWS.repeat(500))),
        new FileTarget("t", "", name, folder.path.toString(), null, ordered));
    folder.options = ReadOptions.DEFAULT;
    assertThat(folder.read(folder.table(name), FileFormat.JSONL).lines().sorted())
        .containsExactlyElementsOf(ROWS.repeat(500).lines().sorted().toList());
  }

  @Test
  void writesAStreamToStandardOutputAndReadsOneFromStandardInput() throws Exception {
    folder.copy(
        folder.table(folder.write("t.csv", "id,px\n1,2.5\n")),
        new FileTarget("t", "", "-", folder.path.toString(), FileFormat.ARROW, true));
    byte[] stream = folder.out.toByteArray();
    try (BufferAllocator memory = new RootAllocator();
        ArrowStreamReader reader =
            new ArrowStreamReader(new ByteArrayInputStream(stream), memory)) {
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(reader.getVectorSchemaRoot().contentToTSVString()).isEqualTo("id\tpx\n1\t2.5\n");
    }
    folder.flags("--input-format arrow");
    folder.connect(new ByteArrayInputStream(stream), folder.out, false);
    assertThat(folder.read("-")).isEqualTo("id,px\n1,2.5\n");
    assertThat(folder.err.toString(UTF_8)).isEmpty();
    folder.read(folder.write("open.arrows", Arrays.copyOf(stream, stream.length - 8)));
    assertThat(folder.err.toString(UTF_8)).contains("open.arrows has no end-of-stream marker");
    assertThatThrownBy(
            () ->
                folder.read(folder.write("cut.arrows", Arrays.copyOf(stream, stream.length - 20))))
        .hasMessageContainingAll("cut.arrows", "cut short");
  }

  @Test
  void readsCompressedDictionariesViewsUnsignedIntegersAndZones() throws Exception {
    DictionaryEncoding coded = new DictionaryEncoding(0, false, new ArrowType.Int(8, true));
    try (BufferAllocator memory = new RootAllocator();
        VarCharVector words = new VarCharVector("words", memory);
        TinyIntVector ric =
            new TinyIntVector("ric", new FieldType(true, coded.getIndexType(), coded), memory);
        ViewVarCharVector note = new ViewVarCharVector("note", memory);
        UInt8Vector count = new UInt8Vector("count", memory);
        TimeStampSecTZVector ts = new TimeStampSecTZVector("ts", memory, "America/New_York");
        VectorSchemaRoot batch = VectorSchemaRoot.of(ric, note, count, ts)) {
      words.setSafe(1, "VOD".getBytes(UTF_8));
      words.setValueCount(2);
      ric.setSafe(0, 1);
      note.setSafe(0, "longer than twelve bytes".getBytes(UTF_8));
      count.setSafe(0, -1L);
      ts.setSafe(0, 60);
      batch.setRowCount(1);
      try (ArrowFileWriter writer =
          new ArrowFileWriter(
              batch,
              new DictionaryProvider.MapDictionaryProvider(new Dictionary(words, coded)),
              Channels.newChannel(Files.newOutputStream(folder.path.resolve("t.feather"))),
              Map.of(),
              IpcOption.DEFAULT,
              CommonsCompressionFactory.INSTANCE,
              CompressionUtil.CodecType.LZ4_FRAME)) {
        writer.writeBatch();
      }
    }
    assertThat(folder.read("t.feather"))
        .isEqualTo(
            "ric,note,count,ts\nVOD,longer than twelve bytes,18446744073709551615,1970-01-01T00:01:00Z\n");
    folder.copy("t.feather", "again.arrow");
    assertThat(folder.schema("again.arrow").column(3).zone()).hasToString("America/New_York");
  }
}
