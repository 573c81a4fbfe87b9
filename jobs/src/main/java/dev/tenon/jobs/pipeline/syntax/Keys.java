package dev.tenon.jobs.pipeline.syntax;

import static dev.tenon.schemas.syntax.OptionKey.names;
import static dev.tenon.schemas.syntax.OptionKey.section;
import static dev.tenon.schemas.syntax.OptionKey.text;

import dev.tenon.jobs.connector.Connector;
import dev.tenon.jobs.connector.SourceKeys;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.OptionKey.Shape;
import dev.tenon.schemas.syntax.TimeKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Every key that users can write. The parser, the flags, the help and the JSON Schema follow it.
 */
public final class Keys {

  private static final List<OptionKey> ANY_TABLE =
      List.of(
          text("where", "SQL", "Keep the rows for which this Flink SQL condition holds."),
          OptionKey.of(
              "select", Shape.TEXTS, "SQL", "The result's columns, as Flink SQL expressions."));

  /** The keys of each kind of table. The first key names the kind. */
  public static final List<List<OptionKey>> TABLES =
      Stream.of(
              Connectors.ALL.stream().map(Connector::tableKeys),
              StepKinds.ALL.stream().map(Keys::step),
              Stream.of(
                  List.of(
                      text("sql", "SQL", "A Flink SQL query over other tables."),
                      SourceKeys.KEY,
                      SourceKeys.TIME,
                      text(
                          "lateness",
                          "DURATION",
                          "How far the result's time may lag behind its inputs', beyond a window's length. Default: 0s."),
                      TimeKeys.TIMEZONE)))
          .flatMap(kinds -> kinds.map(keys -> all(keys, ANY_TABLE)))
          .toList();

  /** The keys of each kind of output. The first key names the kind. */
  public static final List<List<OptionKey>> OUTPUTS =
      Connectors.ALL.stream().map(Connector::outputKeys).toList();

  static final OptionKey REGISTRY =
      section(
          "schema-registry",
          "A schema registry: its URL, or the URL and credentials.",
          List.of(
              text("url", "URL", "The registry's address."),
              text("user", "NAME", "The user, for basic authentication."),
              text("password", "TEXT", "The user's password.")));

  public static final List<OptionKey> PIPELINE =
      List.of(
          text(
              "name",
              "NAME",
              "Names the job, its state and its own topics. Default: the file's name."),
          OptionKey.of("tables", Shape.NAMED_SECTIONS, "", "The tables, by name."),
          OptionKey.of(
              "outputs", Shape.NAMED_SECTIONS, "", "Where to write tables, by table name."),
          section(
              "sessions",
              "Joins that clients add while the job runs.",
              List.of(
                  names("joinable", "TABLE", "The tables that sessions may join to."),
                  text("format", "json|avro", "The format of commands and results. Default: json."),
                  text(
                      "expire-after",
                      "DURATION",
                      "How long a silent session lasts. Default: 5min."))),
          OptionKey.of("kafka", Shape.PAIRS, "", "Kafka client properties."),
          REGISTRY,
          text(
              "state",
              "PATH",
              "The directory or URI for checkpoints. Default: .tenon/<name> beside the file."),
          text("checkpoint-every", "DURATION", "The time between checkpoints. Default: 1s."),
          text(
              "delivery",
              "exactly-once|at-least-once",
              "What output topics promise. Default: exactly-once."),
          text(
              "idle-after",
              "DURATION",
              "How long a partition is silent before it is idle, or never. Default: 5s, unless it is stalled."),
          text(
              "stall-after",
              "DURATION",
              "How long a busy partition that has stopped is waited for, or never. Default: 5min."),
          text(
              "max-ahead",
              "DURATION",
              "How far past the wall clock a row's time may be. Default: 1d."),
          OptionKey.of("flink", Shape.PAIRS, "", "Flink options."));

  private Keys() {}

  private static List<OptionKey> step(StepKind kind) {
    return List.of(
        section(
            kind.name(),
            kind.summary(),
            all(kind.pipelineKeys(), kind.flags(), List.of(TimeKeys.TIMEZONE))));
  }

  @SafeVarargs
  private static List<OptionKey> all(List<OptionKey>... groups) {
    List<OptionKey> keys = new ArrayList<>();
    for (List<OptionKey> group : groups) {
      keys.addAll(group);
    }
    return List.copyOf(keys);
  }
}
