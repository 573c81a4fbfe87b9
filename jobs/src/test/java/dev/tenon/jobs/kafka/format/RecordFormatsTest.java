package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroSchemas;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.IntType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordFormatsTest {
  private static final String ORDERS = "id BIGINT, ric STRING";
  private static final String ORDER =
      "{'type': 'record', 'name': 'Order', 'fields': [{'name': 'id', 'type': 'long'}, {'name': 'ric', 'type': 'string'}]}";
  private static final byte[] PLAIN = {};

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      id     | {'id': 1}              | {'id': 1, 'ric': 'A'} | PUT {'id':1,'ric':'A'}
      id     | 1                      | {'ric': 'A', 'x': 2}  | PUT {'id':1,'ric':'A'}
      id     | 1                      |                       | DELETE {'id':1,'ric':null}
      ric    | VOD.L                  |                       | DELETE {'id':null,'ric':'VOD.L'}
      ric    | {'ric': 'VOD.L'}       |                       | DELETE {'id':null,'ric':'VOD.L'}
      ric    | {3F25-04E0}            |                       | DELETE {'id':null,'ric':'{3F25-04E0}'}
      ric    | 007                    | {'ric': '007'}        | PUT {'id':null,'ric':'007'}
      id ric | {'ric': null, 'id': 1} |                       | DELETE {'id':1,'ric':null}
      """)
  void readsJsonKeysInEitherForm(String keyColumns, String key, String value, String change)
      throws Exception {
    Topic topic = Topic.of(RecordFormat.JSON, ORDERS, List.of(keyColumns.split(" ", -1)), null);
    assertThat(topic.read(key, value)).containsExactly(change);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      id  |             | {'id': 1}  | the record has no key
      id  | 2           | {'id': 1}  | id is '2' in the key, but '1' in the value
      id  | {'id': 2}   | {'id': 1}  | id is '2' in the key, but '1' in the value
      id  | one         |            | 'one' does not fit the type BIGINT
      ric | {'id': 1}   |            | it has no value for ric
      ric | {'ric': 'A' |            | not JSON
      """)
  void refusesAKeyThatDoesNotIdentifyItsRow(
      String keyColumn, String key, String value, String reason) throws Exception {
    Topic topic = Topic.of(RecordFormat.JSON, ORDERS, List.of(keyColumn), null);
    assertThatThrownBy(() -> topic.read(key, value))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(Topic.json(reason));
  }

  @Test
  void aLogIgnoresKeysAndHasNoDeletes() throws Exception {
    Topic log = Topic.of(RecordFormat.JSON, "id BIGINT NOT NULL", List.of(), null);

    assertThat(log.read("anything", "{'id': 1}")).containsExactly("PUT {'id':1}");
    assertThatThrownBy(() -> log.read("1", null)).hasMessageContaining("has no deletes");
    assertThatThrownBy(() -> log.read(null, "{}")).hasMessageContaining("NOT NULL");
    assertThatThrownBy(() -> log.decode(null, new byte[Limits.ROW_BYTES + 1]))
        .hasMessageContaining("16 MiB");
  }

  @Test
  void theTwoZerosAreOneKey() throws Exception {
    Topic topic = Topic.of(RecordFormat.JSON, "x DOUBLE", List.of("x"), null);
    assertThat(topic.read("-0.0", "{'x': 0.0}")).containsExactly("PUT {'x':0.0}");
    assertThat(topic.read("-0.0", null)).containsExactly("DELETE {'x':0.0}");
  }

  @Test
  void readsPlainAndSingleObjectAvro() throws Exception {
    Topic topic = Topic.of(RecordFormat.AVRO, ORDER, List.of(), null);
    long fingerprint =
        SchemaNormalization.parsingFingerprint64(new Schema.Parser().parse(Topic.json(ORDER)));
    String order = "{'id': 1, 'ric': 'A'}";

    assertThat(topic.decode(null, Topic.avro(PLAIN, ORDER, order)))
        .containsExactly("PUT {'id':1,'ric':'A'}");
    assertThat(topic.decode(null, Topic.avro(singleObject(fingerprint), ORDER, order)))
        .containsExactly("PUT {'id':1,'ric':'A'}");
    assertThat(topic.decode(null, Topic.avro(PLAIN, ORDER, "{'id': -98, 'ric': 'like a header'}")))
        .containsExactly("PUT {'id':-98,'ric':'like a header'}");
    assertThatThrownBy(() -> topic.decode(null, Topic.avro(singleObject(0xabc), ORDER, order)))
        .hasMessageContaining("another Avro schema, whose fingerprint is 0000000000000abc");
  }

  @Test
  void aDeleteWhoseKeyIsBothAvroAndTextIsReadLikeTheKeysBeforeIt() throws Exception {
    Topic topic = Topic.of(RecordFormat.AVRO, ORDER, List.of("id"), null);
    byte[] two = Topic.bytes("2");

    assertThat(topic.decode(two, null)).as("not 25, which another partition may hold").isEmpty();
    topic.decode(two, Topic.avro(PLAIN, ORDER, "{'id': 2, 'ric': 'A'}"));
    assertThat(topic.decode(two, null)).containsExactly("DELETE {'id':2,'ric':null}");
    topic.decode(two, Topic.avro(PLAIN, ORDER, "{'id': 25, 'ric': 'A'}"));
    assertThat(topic.decode(two, null)).containsExactly("DELETE {'id':25,'ric':null}");
  }

  /** Compacted topics hold keys for good: these bytes must never change. */
  @Test
  void writesKeysAsObjectsOrRecordsOfTheKeyColumns() throws Exception {
    RowData row = GenericRowData.of(7L, StringData.fromString("Aé\uD83D\uDE00"));
    Topic single = Topic.of(RecordFormat.JSON, ORDERS, List.of("id"), null);
    Topic compound = Topic.of(RecordFormat.JSON, ORDERS, List.of("ric", "id"), null);

    assertThat(single.encoder("t", RecordFormat.JSON, null).key(row))
        .asString(UTF_8)
        .isEqualTo("{\"id\":7}");
    assertThat(compound.encoder("t", RecordFormat.JSON, null).key(row))
        .asString(UTF_8)
        .isEqualTo("{\"ric\":\"Aé\\uD83D\\uDE00\",\"id\":7}");
    assertThat(single.encoder("t", RecordFormat.AVRO, null).key(row)).asHexString().isEqualTo("0E");
    assertThat(compound.encoder("t", RecordFormat.AVRO, null).key(row))
        .asHexString()
        .isEqualTo("020E41C3A9F09F9880020E");
  }

  @Test
  void aRowThatIsRefusedLeavesNothingInTheNext() throws Exception {
    Topic topic = Topic.of(RecordFormat.AVRO, ORDER, List.of(), null);
    RecordEncoder encoder = topic.encoder("t", RecordFormat.AVRO, null);

    assertThatThrownBy(() -> encoder.value(GenericRowData.of(1L, null)))
        .isInstanceOf(UserException.class);
    assertThat(encoder.value(GenericRowData.of(2L, StringData.fromString("B"))))
        .isEqualTo(Topic.avro(PLAIN, ORDER, "{'id': 2, 'ric': 'B'}"));
  }

  @Test
  void aJsonRowThatIsRefusedLeavesNothingInTheNext() throws Exception {
    TableSchema table =
        TableSchema.of(
            "t", List.of(new Column("n", new IntType(), TextForm.of(TextForm.Kind.DECLARED))));
    RecordEncoder encoder =
        RecordFormats.encoder(new TopicTarget("t", "", "t", RecordFormat.JSON, null), table, null);

    for (String number : List.of("1", "2")) {
      assertThat(encoder.value(GenericRowData.of(StringData.fromString(number))))
          .asString(UTF_8)
          .isEqualTo("{\"n\":" + number + "}");
      assertThatThrownBy(() -> encoder.value(GenericRowData.of(StringData.fromString("x"))))
          .isInstanceOf(UserException.class);
    }
  }

  @Test
  void followsDebeziumEvents() throws Exception {
    Topic topic = Topic.of(RecordFormat.DEBEZIUM_JSON, ORDERS, List.of("id"), null);

    assertThat(
            topic.read(
                null,
                "{'schema': {}, 'payload': {'op': 'r', 'before': null, 'after': {'id': 1, 'ric': 'A'}}}"))
        .containsExactly("PUT {'id':1,'ric':'A'}");
    assertThat(
            topic.read(
                null,
                "{'before': {'id': 1, 'ric': 'A'}, 'after': {'id': 1, 'ric': 'B'}, 'op': 'u'}"))
        .containsExactly("PUT {'id':1,'ric':'B'}");
    assertThat(topic.read(null, "{'before': {'id': 1}, 'after': {'id': 2, 'ric': 'B'}, 'op': 'u'}"))
        .containsExactly("DELETE {'id':1,'ric':null}", "PUT {'id':2,'ric':'B'}");
    assertThat(topic.read(null, "{'before': {'id': 2, 'ric': ''}, 'after': null, 'op': 'd'}"))
        .containsExactly("DELETE {'id':2,'ric':null}");
    assertThat(topic.read("{'id': 3}", "{'before': null, 'op': 'd'}"))
        .containsExactly("DELETE {'id':3,'ric':null}");
    assertThat(topic.read("{'schema': {}, 'payload': {'id': 3}}", null))
        .containsExactly("DELETE {'id':3,'ric':null}");
    assertThatThrownBy(() -> topic.read(null, "{'op': 't'}"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("op is \"t\"");
  }

  @Test
  void aRejectFollowsItsSchemaAndStaysSmall() throws Exception {
    RejectFormat format = new RejectFormat(Map.of("prices", "market.prices"));
    Topic rejects =
        Topic.of(
            RecordFormat.JSON,
            AvroSchemas.bundled("reject").toString().replace("'", ""),
            List.of(),
            null);
    byte[] value =
        format.value(
            new Reject("bad", "prices", 2, 17, null, new byte[] {0, 1}, Topic.bytes("{not json")));

    assertThat(rejects.decode(null, value))
        .containsExactly("PUT " + new String(value, UTF_8).replace('"', '\''));
    assertThat(value)
        .asString(UTF_8)
        .contains(
            Topic.json("'topic':'market.prices','partition':2,'offset':17"),
            Topic.json("'keyBase64':'AAE=','value':'{not json'"));
    byte[] quotes = "\"".repeat(Limits.ROW_BYTES).getBytes(UTF_8);
    assertThat(format.value(new Reject("bad", "prices", 0, 0, null, quotes, quotes)))
        .hasSizeLessThan(1_000_000)
        .asString(UTF_8)
        .contains("\"truncated\":true");
  }

  private static byte[] singleObject(long fingerprint) {
    return ByteBuffer.allocate(10)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((byte) 0xc3)
        .put((byte) 1)
        .putLong(fingerprint)
        .array();
  }
}
