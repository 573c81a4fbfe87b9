package dev.tenon.jobs.kafka.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Anything but a {@link UserException} would fail the job again at every restart. */
class DamagedRecordsTest {
  private static final String COLUMNS =
      "id BIGINT, px DECIMAL(9, 2), ts TIMESTAMP_LTZ(3), due DATE, f DOUBLE, b BYTES, tags ARRAY<INT>, legs MAP<INT, ROW<n INT>>";
  private static final Map<String, String> ROW =
      new TreeMap<>(
          Map.of(
              "id",
              "1",
              "px",
              "1.5",
              "ts",
              "'2024-01-02T09:00:00Z'",
              "due",
              "'2024-01-02'",
              "f",
              "1e3",
              "b",
              "'AQI='",
              "tags",
              "[1]",
              "legs",
              "{'1':{'n':2}}"));
  private static final List<String> ODD_VALUES =
      List.of(
          "null",
          "true",
          "''",
          "' '",
          "'x'",
          "-0",
          "1e999999999",
          "1e-999999999",
          "1e99999999999",
          "'1e99999999999'",
          "9223372036854775807",
          "-9223372036854775808",
          "99999999999999999999",
          "'NaN'",
          "'0000-00-00'",
          "'+999999999-12-31T00:00:00Z'",
          "'9999-12-31T23:59:59-18:00'",
          "'2024-01-02T09:00:00+99:00'",
          "'\\ud800'",
          "[]",
          "[null]",
          "[[]]",
          "{}",
          "{'':null}",
          "{'1':1,'1':2}",
          "[".repeat(2000),
          "9".repeat(2000));

  @ParameterizedTest
  @EnumSource(names = {"JSON", "DEBEZIUM_JSON"})
  void anOddValueInAnyColumnIsReadOrRefused(RecordFormat format) throws Exception {
    Topic topic = Topic.of(format, COLUMNS, List.of("id"), null);
    int refused = 0;
    for (String column : ROW.keySet()) {
      for (String value : ODD_VALUES) {
        Map<String, String> row = new TreeMap<>(ROW);
        row.put(column, value);
        String json = json(row);
        String record =
            format == RecordFormat.JSON
                ? json
                : "{'op':'u','before':%1$s,'after':%1$s}".formatted(json);
        refused += isRefused(topic, Topic.bytes(row.get("id")), Topic.bytes(record)) ? 1 : 0;
        refused += isRefused(topic, Topic.bytes(json), null) ? 1 : 0;
      }
    }
    assertThat(refused).isBetween(ODD_VALUES.size(), 2 * ROW.size() * ODD_VALUES.size() - 1);
  }

  @ParameterizedTest
  @EnumSource(names = {"JSON", "AVRO"})
  void damagedBytesAreReadOrRefused(RecordFormat format) throws Exception {
    Topic json =
        Topic.of(RecordFormat.JSON, COLUMNS.replace("MAP<INT", "MAP<STRING"), List.of("id"), null);
    Topic topic = Topic.of(format, COLUMNS.replace("MAP<INT", "MAP<STRING"), List.of("id"), null);
    List<Change> changes = new ArrayList<>();
    json.decoder().decode(Topic.bytes("1"), Topic.bytes(json(ROW)), changes::add);
    RowData row = Rows.wrap(changes.get(0).row(), ROW.size());
    RecordEncoder encoder = topic.encoder("t", format, null);
    Random random = new Random(1);
    int refused = 0;
    for (int trial = 0; trial < 20_000; trial++) {
      byte[] key = encoder.key(row);
      byte[] value = encoder.value(row);
      byte[] damaged = trial % 4 == 0 ? key : value;
      for (int hits = 1 + random.nextInt(3); hits > 0; hits--) {
        damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
      }
      refused += isRefused(topic, key, trial % 8 == 0 ? null : value) ? 1 : 0;
    }
    assertThat(refused).isBetween(1, 19_999);
  }

  private static String json(Map<String, String> row) {
    return row.entrySet().stream()
        .map(member -> "'" + member.getKey() + "':" + member.getValue())
        .collect(Collectors.joining(",", "{", "}"));
  }

  private static boolean isRefused(Topic topic, byte[] key, byte[] value) throws IOException {
    try {
      topic.decode(key, value);
      return false;
    } catch (UserException e) {
      return true;
    }
  }
}
