package dev.tenon.operators.batch.block;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that are worked out from slots are the bytes that the encoder gives. */
class KeyReaderTest {
  private final Random random = new Random(5);

  @ParameterizedTest
  @ValueSource(strings = {"BIGINT", "INT", "STRING", "DOUBLE"})
  void ofATypedColumn(String type) {
    check(
        TimeTables.schema("t", "k " + type),
        () ->
            switch (type) {
              case "BIGINT" -> (Object) number();
              case "INT" -> (Object) (int) number();
              case "STRING" -> StringData.fromBytes(bytes());
              default -> (Object) random.nextGaussian();
            });
  }

  @Test
  void ofWholeNumbersInText() {
    check(
        BatchJob.schema("t", "k", List.of("1", "+2", "NA", "" + Long.MAX_VALUE)),
        () ->
            StringData.fromString(
                List.of("NA", "+7", "-0", "" + number(), "" + number()).get(random.nextInt(5))));
  }

  @Test
  void aKeyOfEightNullsIsNotTakenForNoKey() {
    TableSchema table = BatchJob.schema("t", "a,b,c,d,e,f,g,h", List.of("x,x,x,x,x,x,x,x"));
    ColumnBatch nulls = BatchJob.blocks(table, List.of(",,,,,,,"), 1).get(0).columns();

    assertThat(KeyReader.of(table, IntStream.range(0, 8).toArray()).read(nulls).isAbsent(0))
        .isFalse();
  }

  private long number() {
    return random.nextLong() >> random.nextInt(64);
  }

  private byte[] bytes() {
    byte[] bytes = new byte[random.nextInt(12)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt(4) == 0 ? random.nextInt(8) - 4 : random.nextInt(256));
    }
    return bytes;
  }

  private void check(TableSchema table, Supplier<Object> values) {
    KeyEncoder encoder = KeyEncoder.of(table, new int[] {0});
    RowWriter writer = new RowWriter(table);
    RowCollector rows = new RowCollector(table);
    List<byte[]> expected = new ArrayList<>();
    for (int row = 0; row < 3000; row++) {
      writer.start();
      writer.set(0, random.nextInt(20) == 0 ? null : values.get());
      rows.add(writer.finish());
      KeyBuffer key = new KeyBuffer();
      boolean complete = encoder.encode(writer.finish(), key);
      expected.add(complete ? Arrays.copyOf(key.toBytes(), Math.max(8, key.length())) : null);
    }

    KeyVector keys = new KeyReader(table, encoder, false).read(rows.take());

    for (int row = 0; row < expected.size(); row++) {
      assertThat(keys.isAbsent(row) ? null : keys.bytes(row)).isEqualTo(expected.get(row));
    }
  }
}
