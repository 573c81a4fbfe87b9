package dev.tenon.jobs.file.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodecsTest {
  private static String unpack(CompressionCodec codec, String hex, int size) {
    byte[] page = new byte[size];
    byte[] stored = HexFormat.of().parseHex("ff" + hex.replace(" ", ""));
    Codecs.decompress(codec, ByteBuffer.wrap(stored, 1, stored.length - 1), ByteBuffer.wrap(page));
    return new String(page, US_ASCII);
  }

  @ParameterizedTest
  @CsvSource({
    "UNCOMPRESSED, 68656c6c6f",
    "SNAPPY, 0510 68656c6c6f",
    "BROTLI, 0b0280 68656c6c6f 03",
    "LZ4_RAW, 50 68656c6c6f",
    "LZ4, 50 68656c6c6f",
    "LZ4, 00000005 00000006 50 68656c6c6f",
    "LZ4, 00000002 00000003 20 6865 00000003 00000004 30 6c6c6f"
  })
  void unpacksAPageOfExactlyItsSize(CompressionCodec codec, String hex) {
    assertThat(unpack(codec, hex, 5)).isEqualTo("hello");
    assertThatThrownBy(() -> unpack(codec, hex, 4)).isInstanceOf(RuntimeException.class);
    assertThatThrownBy(() -> unpack(codec, hex, 6)).isInstanceOf(RuntimeException.class);
  }
}
