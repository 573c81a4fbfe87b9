package dev.tenon.jobs.kafka.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What Kafka Connect's JSON converter and Debezium write with their default settings. */
class ConnectJsonTest {
  private static final String DECIMAL =
      "'type': 'bytes', 'name': 'org.apache.kafka.connect.data.Decimal', 'parameters': {'scale': '2'}";

  @Test
  void valuesAndKeysAreTakenOutOfTheEnvelope() throws Exception {
    Topic topic = Topic.of(RecordFormat.JSON, "ric STRING, bid INT", List.of("ric"), null);
    String bareKey = "{'schema': {'type': 'string'}, 'payload': 'A'}";

    assertThat(topic.read(bareKey, envelope("", "{'ric': 'A', 'bid': 1}")))
        .containsExactly("PUT {'ric':'A','bid':1}");
    assertThat(
            topic.read(envelope("", "{'ric': 'A'}"), " { 'payload': {'bid': 2}, 'schema': null}"))
        .containsExactly("PUT {'ric':'A','bid':2}");
    assertThat(topic.read(bareKey, "{'schema': null, 'payload': null}"))
        .containsExactly("DELETE {'ric':'A','bid':null}");
  }

  @Test
  void aColumnMayBeCalledPayload() throws Exception {
    Topic topic = Topic.of(RecordFormat.JSON, "payload STRING", List.of(), null);

    assertThat(topic.read(null, envelope("{'field': 'payload'}", "{'payload': 'x'}")))
        .containsExactly("PUT {'payload':'x'}");
    assertThat(topic.read(null, envelope("", "7"))).containsExactly("PUT {'payload':'7'}");
  }

  @Test
  void anObjectWithNoneOfTheColumnsIsNoRowOfNulls() throws Exception {
    Topic log = Topic.of(RecordFormat.JSON, "id INT, qty INT", List.of(), null);
    Topic keys = Topic.of(RecordFormat.JSON, "id INT", List.of("id"), null);

    assertThatThrownBy(() -> log.read(null, "{'ID': 1}"))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("none of the table's columns", "\"ID\"");
    assertThat(log.read(null, "{}")).containsExactly("PUT {'id':null,'qty':null}");
    assertThat(keys.read("1", "{'qty': 2}")).containsExactly("PUT {'id':1}");
  }

  @Test
  void theSchemaGivesADecimalsScaleAndATimesUnit() throws Exception {
    Topic topic =
        Topic.of(
            RecordFormat.DEBEZIUM_JSON,
            "id INT, px DECIMAL(10, 3), fee DOUBLE, legs ARRAY<DECIMAL(5, 2)>, ts TIMESTAMP(6), due TIME(3)",
            List.of("id"),
            null);
    String after =
        """
        {'field': 'after', 'fields': [{'field': 'px', %1$s}, {'field': 'legs', 'items': {%1$s}},
          {'field': 'fee', 'name': 'io.debezium.data.VariableScaleDecimal'},
          {'field': 'ts', 'name': 'io.debezium.time.Timestamp'},
          {'field': 'due', 'name': 'io.debezium.time.MicroTime'}]}"""
            .formatted(DECIMAL);
    String event =
        "{'op': 'c', 'after': {'id': 1, 'px': 'MDk=', 'fee': {'scale': 1, 'value': '+w=='}, 'legs': ['ZA==', null], 'ts': 1500, 'due': 2000000}}";

    assertThat(topic.read(null, envelope(after, event)))
        .containsExactly(
            "PUT {'id':1,'px':123.450,'fee':-0.5,'legs':[1.00,null],'ts':'1970-01-01T00:00:01.500','due':'00:00:02'}");
    assertThatThrownBy(() -> topic.read(null, event))
        .hasMessageContainingAll("MDk=", "decimal.handling.mode=string");
  }

  @Test
  void aValueThatDebeziumLeftOutIsThatOfTheKeysRow() throws Exception {
    String columns = "id INT, doc STRING, blob BYTES, tags ARRAY<STRING>, qty INT";
    Topic topic = Topic.of(RecordFormat.DEBEZIUM_JSON, columns, List.of("id"), null);
    String whole = "'doc': 'text', 'blob': 'AQ==', 'tags': ['a']";
    String leftOut =
        "'doc': '__debezium_unavailable_value', 'blob': 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==', 'tags': ['__debezium_unavailable_value']";
    UpsertRule rule = topic.decoder().completion().orElseThrow();

    assertThat(rule.apply(row(topic, whole, 1), row(topic, leftOut, 2)))
        .isEqualTo(row(topic, whole, 2));
    assertThatThrownBy(() -> rule.apply(null, row(topic, leftOut, 2)))
        .hasMessageContainingAll("doc", "no earlier row");
    assertThatThrownBy(
            () -> row(Topic.of(RecordFormat.DEBEZIUM_JSON, columns, List.of(), null), leftOut, 2))
        .hasMessageContaining("no earlier row");
  }

  private static byte[] row(Topic topic, String large, int qty) throws Exception {
    List<byte[]> rows = new ArrayList<>();
    String event = "{'op': 'c', 'after': {'id': 1, %s, 'qty': %d}}".formatted(large, qty);
    topic.decoder().decode(null, Topic.bytes(event), change -> rows.add(change.row()));
    return rows.get(0);
  }

  private static String envelope(String fields, String payload) {
    return "{'schema': {'type': 'struct', 'fields': [%s]}, 'payload': %s}"
        .formatted(fields, payload);
  }
}
