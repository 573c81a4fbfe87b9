package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.JsonPrinter;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

class JsonRecordWriterTest {
  private static final TableSchema TABLE =
      TableSchema.of(
          "table",
          (RowType)
              LogicalTypeParser.parse(
                  "ROW<id BIGINT, `a \"b\" é😀` INT, bid DOUBLE, ric STRING, ts TIMESTAMP(9),"
                      + " sum DECIMAL(30, 2), sizes ARRAY<INT>>",
                  JsonRecordWriterTest.class.getClassLoader()));

  private static final List<List<Object>> VALUES =
      List.of(
          List.of(0L, 7L, Long.MIN_VALUE),
          List.of(0, -1, Integer.MAX_VALUE),
          List.of(0.0, -0.0, 101.25, Double.NaN),
          List.of(text(""), text("A"), text("a longer \"one\""), text("a longer\n😀 two")),
          List.of(time(1, 0), time(1, 5), time(2, 5)),
          List.of(decimal("0"), decimal("1.5"), decimal("1e25")),
          List.of(new GenericArrayData(new int[0]), new GenericArrayData(new int[] {1, 2})));

  @Test
  void eachRowIsPrintedAsIfItWereTheFirstWhateverItSharesWithTheLast() {
    Random random = new Random(1);
    for (int[] positions : List.of(new int[] {0, 1, 2, 3, 4, 5, 6}, new int[] {3, 0}, new int[0])) {
      JsonRecordWriter writer = new JsonRecordWriter(TABLE, positions);
      Object[] values = new Object[TABLE.width()];
      for (int step = 0; step < 1000; step++) {
        int column = random.nextInt(values.length);
        List<Object> choices = VALUES.get(column);
        values[column] =
            random.nextInt(4) == 0 ? null : choices.get(random.nextInt(choices.size()));
        RowData row = random.nextInt(10) == 0 ? GenericRowData.of(values) : binary(values);

        assertThat(new String(writer.bytes(row), UTF_8))
            .as(Arrays.toString(values))
            .isEqualTo(new String(new JsonPrinter(TABLE, positions).bytes(row), UTF_8));
      }
    }
  }

  @Test
  void numbersAndTimesOfEverySizeAreSpeltAsThePrinterSpellsThem() {
    Random random = new Random(1);
    int[] positions = {2, 4};
    JsonRecordWriter writer = new JsonRecordWriter(TABLE, positions);
    JsonPrinter printer = new JsonPrinter(TABLE, positions);
    Object[] values = new Object[TABLE.width()];
    for (int step = 0; step < 30_000; step++) {
      values[2] =
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(9))
              .doubleValue();
      int unit = (int) Math.pow(1000, random.nextInt(3));
      values[4] =
          time(
              (random.nextLong() >> (14 + random.nextInt(50))) / unit * unit,
              random.nextBoolean() ? 0 : random.nextInt(1_000_000) / unit * unit);
      RowData row = binary(values);
      assertThat(new String(writer.bytes(row), UTF_8))
          .isEqualTo(new String(printer.bytes(row), UTF_8));
    }
  }

  private static RowData binary(Object[] values) {
    RowWriter row = new RowWriter(TABLE);
    row.start();
    for (int column = 0; column < values.length; column++) {
      row.set(column, values[column]);
    }
    return row.finish();
  }

  private static StringData text(String text) {
    return StringData.fromString(text);
  }

  private static TimestampData time(long millis, int nanos) {
    return TimestampData.fromEpochMillis(millis, nanos);
  }

  private static DecimalData decimal(String digits) {
    return DecimalData.fromBigDecimal(new BigDecimal(digits), 30, 2);
  }
}
