package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroRowReader;
import dev.tenon.schemas.avro.AvroRowWriter;
import dev.tenon.schemas.avro.AvroSchemas;
import dev.tenon.schemas.json.JsonRowReader;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is read straight into a row must equal what is read as objects, and so must a refusal. */
class DirectDecodingTest {
  private static final TableSchema TABLE =
      TableSchema.of(
          "t",
          (RowType)
              LogicalTypeParser.parse(
                  "ROW<s STRING, é STRING, l BIGINT, i INT, d DOUBLE, f FLOAT, b BOOLEAN,"
                      + " px DECIMAL(6, 2), wide DECIMAL(30, 4), ts TIMESTAMP(3),"
                      + " us TIMESTAMP_LTZ(6), ns TIMESTAMP(9), due DATE, tags ARRAY<INT>>",
                  DirectDecodingTest.class.getClassLoader()));
  private static final List<String> VALUES =
      List.of(
          ("null|true|false|nul|truer|0|-0|-0.0|7|-7|007|1.|.5|-|+1|1.5|1.50|1.505|9999.99|10000|0.1"
                  + "|1e3|1E-2|1e|1e999|1.2.3|2147483648|-2147483648|9007199254740993"
                  + "|0.30000000000000004|9223372036854775807|9223372036854775808"
                  + "|-9223372036854775808|18446744073709551617|1709510400|1709510400123"
                  + "|1709510400123456789|NaN|''|'x'|'7'|'1.5'|'true'|'NaN'|'a longer text'"
                  + "|'é😀 and more'|'a\\nb'|'a\tb'|'2024-01-02'|'2024-02-30'"
                  + "|'2024-01-02T09:30:00.123'|'2024-01-02 09:30:00.123456'"
                  + "|'2024-01-02T09:30:00.123456Z'|'2024-01-02T09:30:00.123456789+01:00'|[1]|{}")
              .split("\\|", -1));

  private final Random random = new Random(1);
  private final DecodedRow row = new DecodedRow(TABLE);

  @ParameterizedTest
  @ValueSource(strings = {"", "Europe/London"})
  void jsonInAnyOrderAndSpellingWholeOrDamaged(String zone) {
    JsonRowReader reader =
        new JsonRowReader(TABLE.columns(), zone.isEmpty() ? null : ZoneId.of(zone));
    int read = 0;
    for (int trial = 0; trial < 30_000; trial++) {
      byte[] json = trial % 5 == 0 ? damaged(object()) : object();
      read += agree(json, () -> reader.read(json), () -> reader.read(json, row)) ? 1 : 0;
    }
    assertThat(read).isBetween(3000, 27_000);
  }

  @Test
  void aNumberIsTheNearestDouble() {
    JsonRowReader reader = new JsonRowReader(TABLE.columns(), null);
    for (int trial = 0; trial < 20_000; trial++) {
      String number =
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(20))
              .toPlainString();
      reader.read(("{\"d\":" + number + "}").getBytes(UTF_8), row);
      assertThat(row.get(4)).as(number).isEqualTo(Double.valueOf(number));
    }
  }

  @Test
  void avroWholeOrDamaged() {
    Schema schema = AvroSchemas.of(TABLE);
    JsonRowReader json = new JsonRowReader(TABLE.columns(), null);
    AvroRowWriter writer = new AvroRowWriter(TABLE, schema);
    AvroRowReader reader = new AvroRowReader(schema, schema, TABLE.columns());
    int read = 0;
    for (int trial = 0; trial < 20_000; trial++) {
      byte[] written;
      try {
        json.read(object(), row);
        written = Rows.bytes(row.finish());
      } catch (UserException e) {
        continue;
      }
      byte[] whole = writer.bytes(Rows.wrap(written, TABLE.width()));
      reader.read(whole, 0, row);
      assertThat(Rows.bytes(row.finish())).isEqualTo(written);
      byte[] avro = damaged(whole);
      read += agree(avro, () -> reader.read(avro, 0), () -> reader.read(avro, 0, row)) ? 1 : 0;
    }
    assertThat(read).isGreaterThan(50);
  }

  private byte[] object() {
    StringJoiner members = new StringJoiner(space() + "," + space(), space() + "{", "}" + space());
    for (int count = random.nextInt(4); count >= 0; count--) {
      int column = random.nextInt(TABLE.width() + 3);
      String name = column < TABLE.width() ? TABLE.column(column).name() : "other";
      members.add(
          "'" + name + "'" + space() + ":" + space() + VALUES.get(random.nextInt(VALUES.size())));
    }
    return Topic.bytes(members.toString());
  }

  private String space() {
    return random.nextInt(4) == 0 ? " \n" : "";
  }

  private byte[] damaged(byte[] bytes) {
    bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
    return random.nextInt(8) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
  }

  /** Returns whether the record is good. */
  private boolean agree(byte[] record, Supplier<Object[]> asObjects, Runnable intoRow) {
    RowWriter expected = new RowWriter(TABLE);
    Object[] values;
    try {
      values = asObjects.get();
    } catch (UserException e) {
      assertThatThrownBy(intoRow::run, "%s", new String(record, ISO_8859_1))
          .hasMessage(e.getMessage());
      return false;
    }
    expected.start();
    for (int field = 0; field < values.length; field++) {
      expected.set(field, values[field]);
    }
    intoRow.run();
    assertThat(Rows.bytes(row.finish()))
        .as(new String(record, ISO_8859_1))
        .isEqualTo(expected.toBytes());
    return true;
  }
}
