package dev.tenon.jobs.kafka.options;

import static dev.tenon.schemas.syntax.OptionKey.text;

import dev.tenon.jobs.connector.BaseDirectory;
import dev.tenon.jobs.connector.SourceKeys;
import dev.tenon.jobs.pipeline.IdleTimeouts;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import java.time.Duration;
import java.util.List;

/** Reads the keys of Kafka tables and outputs. */
public final class KafkaSyntax {
  public static final String NAME = "kafka";

  private static final OptionKey SCHEMA = text("schema", "FILE", "An Avro schema (.avsc).");

  public static final List<OptionKey> TABLE =
      List.of(
          text("kafka", "TOPIC", "The topic."),
          text(
              "format",
              "json|avro|confluent-avro|debezium-json",
              "The records' format. Default: json."),
          SCHEMA,
          SourceKeys.COLUMNS,
          SourceKeys.KEY,
          SourceKeys.TIME,
          text("lateness", "DURATION", "How far out of order one partition may be. Default: 1s."),
          text(
              "idle-after",
              "DURATION",
              "How long a partition of this table is silent before it is idle, or never."),
          text("start", "WHEN", "Where a log is first read: earliest, latest or a time."),
          SourceKeys.TIME_RANGE,
          SourceKeys.AS_OF_TIME,
          TimeKeys.TIMEZONE);

  public static final List<OptionKey> OUTPUT =
      List.of(
          text(NAME, "TOPIC", "The topic."),
          text("format", "json|avro|confluent-avro", "The records' format. Default: json."),
          SCHEMA);

  private KafkaSyntax() {}

  public static KafkaTable table(Section keys, BaseDirectory folder) {
    RecordFormat format = keys.choice("format", RecordFormat.JSON);
    if (!keys.has("columns") && !keys.has("schema")) {
      throw keys.refusal("a Kafka table needs columns or a schema");
    }
    if (keys.has("start") && keys.has("key") && !keys.text("start").equals("earliest")) {
      throw new UserException("a table with a key is always read whole; start is for logs")
          .at(keys.value("start").place());
    }
    if (!keys.has("time")
        && (keys.has("time-range") || keys.has("lateness") || keys.has("idle-after"))) {
      throw keys.refusal(
          "time-range, lateness and idle-after need the table's time column: add time: COLUMN");
    }
    return new KafkaTable(
        keys.required("kafka", KafkaSyntax::topic),
        format,
        keys.optional("schema", folder::read).orElse(null),
        SourceKeys.columns(keys),
        keys.names("key"),
        keys.textOrNull("time"),
        keys.optional("lateness", Durations::parse).orElse(Duration.ofSeconds(1)),
        keys.optional("idle-after", IdleTimeouts::ofIdleAfter).orElse(null),
        keys.optional("start", text -> text.matches("earliest|latest") ? text : TimeKeys.time(text))
            .orElse(null),
        SourceKeys.filter(keys, TimeKeys::time),
        TimeKeys.zone(keys));
  }

  public static TopicTarget output(String table, String place, Section keys, BaseDirectory folder) {
    return new TopicTarget(
        table,
        place,
        keys.required(NAME, KafkaSyntax::topic),
        keys.choice("format", RecordFormat.JSON),
        keys.optional("schema", folder::read).orElse(null));
  }

  public static String topic(String name) {
    if (!name.matches("[\\w.-]{1,249}") || name.matches("\\.\\.?")) {
      throw new UserException(UserException.quote(name) + " cannot name a topic")
          .hint("Kafka allows up to 249 letters, digits, dots, hyphens and underscores");
    }
    return name;
  }
}
