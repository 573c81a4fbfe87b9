package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroSchemas;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionFormatTest {
  private static final SessionFormat AVRO = new SessionFormat(RecordFormat.AVRO);
  private static final byte[] PLAIN = {};

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'op':'join','join':'ticket','right':'prices','on':['ric'],'key':['id'],'how':'left'}",
        "{'op':'put','join':'t','row':{'z':9007199254740993,'b':true,'c':0.1,'d':'x','e':null,'f':[{'g':1.10}]}}",
        "{'op':'put','join':'t','row':{'wide':99999999999999999999,'fine':0.12345678901234567891}}",
        "{'op':'heartbeat'}"
      })
  void aCommandComesBackFromAvroAsItWas(String command) {
    assertThat(AVRO.readCommand(AVRO.writeCommand(Topic.bytes(command))))
        .asString(UTF_8)
        .isEqualTo(Topic.json(command));
  }

  @Test
  void resultsFollowTheirSchemas() throws IOException {
    byte[] key = Topic.bytes("{'session':'s1','join':'ticket','key':{'id':1}}");
    byte[] row = Topic.bytes("{'bid':1.5}");

    assertThat(AVRO.writeKey(key))
        .isEqualTo(
            avro("session-key", "{'session': 's1', 'join': 'ticket', 'key': {'id': {'long': 1}}}"));
    assertThat(AVRO.writeRow(row))
        .isEqualTo(avro("session-row", "{'row': {'bid': {'double': 1.5}}}"));
    assertThat(AVRO.readKey(AVRO.writeKey(key))).isEqualTo(key);
    assertThat(AVRO.readRow(AVRO.writeRow(row))).isEqualTo(row);
    assertThat(AVRO.writeRow(null)).isNull();
  }

  @Test
  void refusesWhatIsNotOneMessage() throws IOException {
    byte[] twoValues =
        avro("session-row", "{'row': {'a': {'dev.tenon.Json': {'text': '1, \\'b\\': 2'}}}}");

    assertThatThrownBy(() -> AVRO.readCommand(Topic.bytes("{'op':'close'}")))
        .isInstanceOf(UserException.class);
    assertThatThrownBy(() -> AVRO.readRow(twoValues))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("not one JSON value");
  }

  private static byte[] avro(String schema, String datum) throws IOException {
    return Topic.avro(PLAIN, AvroSchemas.bundled(schema).toString().replace("'", ""), datum);
  }
}
