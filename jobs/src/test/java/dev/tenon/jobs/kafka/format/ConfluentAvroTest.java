package dev.tenon.jobs.kafka.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConfluentAvroTest {
  private static final String OLD =
      "{'type': 'record', 'name': 'P', 'fields': [{'name': 'ric', 'type': 'string'}, {'name': 'bid', 'type': 'int'}]}";
  private static final String COLUMNS = "ric STRING, bid BIGINT, venue STRING";

  private FakeRegistry registry;
  private Topic prices;

  @BeforeEach
  void start() throws Exception {
    registry = new FakeRegistry();
    prices = topic(registry.login("s3cret"));
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @Test
  void readsEachRecordByItsOwnSchemaAndAsksForEachOnce() throws Exception {
    String venue = "{'type': 'enum', 'name': 'Venue', 'symbols': ['LSE']}";
    String newer =
        "{'type': 'record', 'name': 'P', 'fields': [{'name': 'venue', 'type': %s}, {'name': 'extra', 'type': 'double'}, {'name': 'ric', 'type': 'string'}]}";
    registry.register("Venue", Topic.json(venue));
    byte[] newHeader =
        header(registry.register("t-value", Topic.json(newer.formatted("'Venue'")), "Venue"));
    byte[] key = Topic.avro(header(registry.register("t-key", "\"string\"")), "'string'", "'A'");

    for (int i = 0; i < 2; i++) {
      assertThat(prices.decode(Topic.bytes("A"), oldRecord()))
          .containsExactly("PUT {'ric':'A','bid':1,'venue':null}");
      assertThat(
              prices.decode(
                  key,
                  Topic.avro(
                      newHeader,
                      newer.formatted(venue),
                      "{'venue': 'LSE', 'extra': 1, 'ric': 'A'}")))
          .containsExactly("PUT {'ric':'A','bid':null,'venue':'LSE'}");
      assertThat(prices.decode(key, null))
          .containsExactly("DELETE {'ric':'A','bid':null,'venue':null}");
    }
    assertThat(registry.requests).hasValue(5);
  }

  @Test
  void registersWhatItWritesAndKeepsTheKeyWhenColumnsChange() throws Exception {
    SchemaRegistry login = registry.login("s3cret");
    RowData row = GenericRowData.of(StringData.fromString("A"), 5L, null);
    RecordEncoder encoder = prices.encoder("out", RecordFormat.CONFLUENT_AVRO, login);
    RecordEncoder narrower =
        Topic.of(RecordFormat.JSON, "ric STRING", List.of("ric"), null)
            .encoder("out", RecordFormat.CONFLUENT_AVRO, login);

    assertThat(prices.decode(encoder.key(row), encoder.value(row)))
        .containsExactly("PUT {'ric':'A','bid':5,'venue':null}");
    assertThat(narrower.key(row)).isEqualTo(encoder.key(row));
    assertThat(registry.subjects)
        .isEqualTo(Map.of("out-key", List.of(1, 1), "out-value", List.of(2, 3)));
  }

  @Test
  void anIdAndItsReferencesAreLookedUpInTheContextOfTheTopicsSubject() throws Exception {
    String record =
        "{'type': 'record', 'name': 'P', 'fields': [{'name': 'ric', 'type': 'string'}, {'name': 'venue', 'type': %s}, {'name': 'bid', 'type': 'int'}]}";
    String venue = "{'type': 'enum', 'name': 'Venue', 'symbols': ['%s']}";
    registry.register("unrelated-value", Topic.json(OLD));
    registry.register("Venue", Topic.json(venue.formatted("NYSE")));
    ObjectNode value =
        JsonNodeFactory.instance
            .objectNode()
            .put("subject", ":.other:t-value")
            .put("schema", Topic.json(record.formatted("'Venue'")));
    value
        .withArray("references")
        .addObject()
        .put("name", "Venue")
        .put("subject", "Venue")
        .put("version", 1);
    registry.otherContext.put("t-value", value.toString());
    registry.otherContext.put(
        "Venue", value.objectNode().put("schema", Topic.json(venue.formatted("LSE"))).toString());

    assertThat(
            prices.decode(
                Topic.bytes("A"),
                Topic.avro(
                    header(1),
                    record.formatted(venue.formatted("LSE")),
                    "{'ric': 'A', 'venue': 'LSE', 'bid': 7}")))
        .containsExactly("PUT {'ric':'A','bid':7,'venue':'LSE'}");
  }

  @Test
  void aSoftDeletedReferenceIsFoundAndOneThatIsGoneIsTheRecordsFault() throws Exception {
    byte[] key = Topic.bytes("A");
    registry.register("Size", Topic.json("{'type': 'fixed', 'name': 'Size', 'size': 1}"));
    registry.softDeleted.add("Size");
    String datum = "{'ric': 'A', 'bid': 1}";
    byte[] soft =
        Topic.avro(header(registry.register("t-value", Topic.json(OLD), "Size")), OLD, datum);
    byte[] gone =
        Topic.avro(header(registry.register("t-value", Topic.json(OLD), "Gone")), OLD, datum);

    assertThat(prices.decode(key, soft)).hasSize(1);
    assertThatThrownBy(() -> prices.decode(key, gone))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("version 1 of Gone");
  }

  @Test
  void aBadRecordIsTheRecordsFault() throws Exception {
    byte[] key = Topic.bytes("A");
    byte[] unfit = Topic.avro(header(registry.register("t-value", "\"int\"")), "'int'", "1");

    assertThatThrownBy(() -> prices.read("A", "{'ric': 'A'}"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("not confluent-avro");
    assertThatThrownBy(() -> prices.decode(key, header(99)))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("has no schema 99");
    assertThatThrownBy(() -> prices.decode(key, unfit))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("not a record");
  }

  @Test
  void anOutageAWrongPasswordOrAWrongPathIsNot() throws Exception {
    byte[] key = Topic.bytes("A");
    byte[] value = oldRecord();
    SchemaRegistry elsewhere =
        new SchemaRegistry(registry.login("").url().resolve("/wrong"), "desk", "s3cret");

    assertThatThrownBy(() -> topic(registry.login("guess")).decode(key, value))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("401")
        .hasMessageNotContaining("guess");
    assertThatThrownBy(() -> topic(elsewhere).decode(key, value))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("404");
    registry.down = true;
    assertThatThrownBy(() -> prices.decode(key, value))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("503");
    registry.down = false;
    assertThat(prices.decode(key, value)).hasSize(1);
  }

  @Test
  void anIncompatibleSchemaIsRefusedBeforeAnyRow() throws Exception {
    RecordEncoder encoder =
        prices.encoder("frozen", RecordFormat.CONFLUENT_AVRO, registry.login("s3cret"));
    assertThatThrownBy(encoder::prepare)
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("frozen-key", "Incompatible");
  }

  private static Topic topic(SchemaRegistry login) throws Exception {
    return Topic.of(RecordFormat.CONFLUENT_AVRO, COLUMNS, List.of("ric"), login);
  }

  private byte[] oldRecord() throws IOException {
    return Topic.avro(
        header(registry.register("t-value", Topic.json(OLD))), OLD, "{'ric': 'A', 'bid': 1}");
  }

  private static byte[] header(int id) {
    return new byte[] {0, 0, 0, 0, (byte) id};
  }
}
