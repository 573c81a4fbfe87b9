package dev.tenon.jobs.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.UserException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AvroFilesTest {
  private static final Schema ROW =
      SchemaBuilder.record("R").fields().requiredLong("id").optionalString("name").endRecord();
  private static final int ROWS = 300;
  private static final String CSV =
      IntStream.range(0, ROWS)
          .mapToObj(i -> i + "," + (i % 7 == 0 ? "" : "n" + i) + "\n")
          .collect(Collectors.joining("", "id,name\n", ""));

  private Folder folder;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void readsEveryCodecInPieces(String codec) throws IOException {
    folder.pieceBytes = 400;
    assertThat(folder.read(folder.write("t.avro", file(codec, ROWS)))).isEqualTo(CSV);
  }

  @Test
  void readsOnAfterABlockWithoutRows() throws IOException {
    byte[] file = file("null", ROWS);
    int header = file("null", 0).length;
    ByteBuffer spliced =
        ByteBuffer.allocate(file.length + 18)
            .put(file, 0, header)
            .put(new byte[2])
            .put(file, header - 16, file.length - header + 16);

    assertThat(folder.read(folder.write("t.avro", spliced.array()))).isEqualTo(CSV);
    assertThat(folder.read(folder.write("none.avro", file("null", 0)))).isEqualTo("id,name\n");
  }

  @Test
  void refusesAFileThatIsCutAnywhereButAfterABlock() throws IOException {
    byte[] file = file("deflate", 20);
    int header = file("deflate", 0).length;
    for (int length = 1; length < file.length; length++) {
      if (length != header) {
        String name = folder.write("cut.avro", Arrays.copyOf(file, length));
        assertThatThrownBy(() -> folder.read(name))
            .isInstanceOf(UserException.class)
            .hasMessageContaining("cut.avro");
      }
    }
  }

  @Test
  void namesTheRowOfADamagedBlock() throws IOException {
    byte[] file = file("snappy", ROWS);
    file[file.length - 30] ^= 1;

    assertThatThrownBy(() -> folder.read(folder.write("t.avro", file)))
        .isInstanceOf(UserException.class)
        .hasMessageStartingWith("t.avro, row 251: ");
  }

  @Test
  void writesOneOrderedFileFromSeveralTasksThatAvroReads() throws Exception {
    folder.pieceBytes = 400;
    folder.copy(folder.write("t.csv", CSV.replace("id,", "row id,")), "t.avro");

    List<Object> ids = new ArrayList<>();
    try (DataFileReader<GenericRecord> records =
        new DataFileReader<>(folder.path.resolve("t.avro").toFile(), new GenericDatumReader<>())) {
      records.forEach(record -> ids.add(record.get("row_id")));
    }
    assertThat(ids).isEqualTo(LongStream.range(0, ROWS).boxed().toList());
    assertThat(folder.read("t.avro")).isEqualTo(folder.text("t.csv"));
  }

  /** Blocks of 50 rows. */
  private static byte[] file(String codec, int rows) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> file = new DataFileWriter<>(new GenericDatumWriter<>())) {
      file.setCodec(CodecFactory.fromString(codec)).create(ROW, bytes);
      for (long i = 0; i < rows; i++) {
        file.append(
            new GenericRecordBuilder(ROW)
                .set("id", i)
                .set("name", i % 7 == 0 ? null : "n" + i)
                .build());
        if (i % 50 == 49) {
          file.sync();
        }
      }
    }
    return bytes.toByteArray();
  }
}
