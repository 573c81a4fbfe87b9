package dev.tenon.jobs.pipeline.syntax;

import static dev.tenon.jobs.pipeline.syntax.Key.names;
import static dev.tenon.jobs.pipeline.syntax.Key.section;
import static dev.tenon.jobs.pipeline.syntax.Key.text;
import static dev.tenon.jobs.pipeline.syntax.Key.toggle;

import dev.tenon.jobs.pipeline.syntax.Key.Shape;
import java.util.ArrayList;
import java.util.List;

/**
 * Every key that users can write. The parser, the flags, the help and the JSON Schema follow it.
 */
public final class Keys {
  private static final String FILE_FORMATS = "csv|tsv|jsonl|parquet|avro";
  private static final Key SUFFIX =
      text("suffix", "TEXT", "Added to a right column whose name is taken. Default: _right.");
  private static final Key TIMEZONE =
      text("timezone", "ZONE", "Where times without a zone are, such as Europe/London or +01:00.");
  private static final Key LEFT = text("left", "TABLE", "The left table.");
  private static final Key RIGHT = text("right", "TABLE", "The right table.");
  private static final Key INPUTS = names("inputs", "TABLE", "The tables, in order.");
  private static final Key KEY = names("key", "K", "The columns that identify a row.");
  private static final Key TIME = text("time", "COLUMN", "The column that holds a row's time.");
  private static final Key COLUMNS =
      Key.of("columns", Shape.PAIRS, "COL=TYPE", "Flink SQL types, by column.");
  private static final Key SCHEMA = text("schema", "FILE", "An Avro schema (.avsc).");
  private static final Key TIME_RANGE =
      Key.of("time-range", Shape.TEXTS, "TIME", "The first and last time to read, both included.");
  private static final Key AS_OF_TIME =
      text("as-of", "TIME", "Read the table as it stood at this time.");

  public static final List<Key> AS_OF =
      List.of(
          text("on", "TIME", "The time or numeric column, if both sides name it alike."),
          text("left-on", "TIME", "The left's time column."),
          text("right-on", "TIME", "The right's time column."),
          names("by", "K", "Columns that must be equal, if both sides name them alike."),
          names("left-by", "K", "The left's by columns."),
          names("right-by", "K", "The right's by columns."),
          text(
              "direction",
              "backward|forward|nearest",
              "Where to look for the match. Default: backward."),
          text("tolerance", "2ms", "How far away a match may be: a duration, or a number."),
          toggle("no-exact-matches", "Pass over right rows that have the left row's own time."),
          text("how", "left|inner", "Whether to keep left rows without a match. Default: left."),
          text("matched-time", "NAME", "Add the right row's time as a last column."),
          SUFFIX);

  public static final List<Key> JOIN =
      List.of(
          names("on", "K", "The key columns, if both sides name them alike."),
          names("left-on", "K", "The left's key columns."),
          names("right-on", "K", "The right's key columns."),
          text(
              "how",
              "inner|left|right|full|outer|semi|anti",
              "Which rows to keep; outer means full. Default: inner."),
          toggle("nulls-equal", "Let a null key match a null key."),
          text("validate", "1:1|1:m|m:1|m:m", "Refuse a key that repeats on a side marked 1."),
          SUFFIX);

  public static final List<Key> MERGE =
      List.of(
          names("on", "K", "The key columns, unique in each input."),
          text(
              "how", "full|inner|outer", "Keep every key, or those in all inputs. Default: full."));

  public static final List<Key> CONCAT =
      List.of(
          text(
              "columns",
              "outer|inner",
              "Keep every column, or those in all inputs. Default: outer."),
          toggle("distinct", "Keep only the first of equal rows."),
          text(
              "backfill",
              "null|typed",
              "What fills a missing column; typed gives 0, false or NaN. Default: null."),
          text("source-column", "NAME", "Add a last column that names each row's input."));

  /** How input files are read. */
  public static final List<Key> READING =
      List.of(
          text("input-format", FILE_FORMATS, "The input's format. Default: by extension."),
          text("delimiter", "CHAR", "The field separator. Default: found from the file."),
          text("encoding", "NAME", "The character set of text files. Default: UTF-8."),
          Key.of("null", Shape.TEXTS, "TEXT", "A text that stands for null."),
          Key.of(
              "type",
              Shape.PAIRS,
              "COL=TYPE",
              "A column's Flink SQL type. Default: the one that fits all values."),
          text("time-format", "FORMAT", "day-first, month-first, or a pattern such as dd/MM/yyyy."),
          TIMEZONE);

  /** How an output file is written. */
  public static final List<Key> WRITING =
      List.of(
          text("format", FILE_FORMATS, "The output's format. Default: by extension, or CSV."),
          toggle("unordered", "Write rows in any order, which is faster."));

  private static final List<Key> RESAMPLE =
      List.of(
          text("from", "TABLE", "The table to resample."),
          text("on", "TIME", "The time column."),
          text("every", "15min", "The length of a bucket."),
          names("by", "K", "Columns to group by."),
          Key.of(
              "aggregate",
              Shape.PAIRS,
              "NAME=mean(COL)",
              "Result columns: sum, mean, min, max, count, first or last of a column."),
          text("closed", "left|right", "The edge that belongs to a bucket. Default: left."),
          text("label", "left|right", "The edge that names a bucket. Default: left."),
          text("origin", "TIME", "A time at which a bucket starts. Default: epoch."),
          text("offset", "DURATION", "Moves every edge."),
          TIMEZONE);

  private static final List<Key> ANY_TABLE =
      List.of(
          text("where", "SQL", "Keep the rows for which this Flink SQL condition holds."),
          Key.of("select", Shape.TEXTS, "SQL", "The result's columns, as Flink SQL expressions."));

  private static final List<Key> FILE_TABLE =
      List.of(
          text("file", "PATH", "A file, a directory of parts, a glob, or - for standard input."),
          text("format", FILE_FORMATS, "The format. Default: by extension."),
          COLUMNS,
          KEY,
          TIME,
          names("index", "K", "The columns that label rows, as a pandas index does."),
          text("series", "COLUMN", "Make the table this one column and its index."),
          TIME_RANGE,
          Key.of(
              "row-range",
              Shape.TEXTS,
              "N",
              "The first row to read, from 0, and the first not to."),
          AS_OF_TIME);

  private static final List<Key> KAFKA_TABLE =
      List.of(
          text("kafka", "TOPIC", "The topic."),
          text(
              "format",
              "json|avro|confluent-avro|debezium-json",
              "The records' format. Default: json."),
          SCHEMA,
          COLUMNS,
          KEY,
          TIME,
          text("lateness", "DURATION", "How far out of order one partition may be. Default: 1s."),
          text("start", "WHEN", "Where a log is first read: earliest, latest or a time."),
          TIME_RANGE,
          AS_OF_TIME,
          TIMEZONE);

  /** The keys of each kind of table. The first key names the kind. */
  public static final List<List<Key>> TABLES =
      List.of(
          all(FILE_TABLE, READING, ANY_TABLE),
          all(KAFKA_TABLE, ANY_TABLE),
          step(
              "join",
              "An equi-join, a view or a log join.",
              List.of(LEFT, RIGHT),
              all(
                  JOIN,
                  List.of(
                      text(
                          "conflate",
                          "DURATION",
                          "Send at most one update of a view's row in this time.")))),
          step("asof", "An as-of join.", List.of(LEFT, RIGHT), AS_OF),
          step("merge", "A join of many tables on a unique key.", List.of(INPUTS), MERGE),
          step("concat", "Tables appended by column name.", List.of(INPUTS), CONCAT),
          all(List.of(section("resample", "Aggregates by bucket of time.", RESAMPLE)), ANY_TABLE),
          all(
              List.of(text("sql", "SQL", "A Flink SQL query over other tables."), KEY, TIMEZONE),
              ANY_TABLE));

  /** The keys of each kind of output. The first key names the kind. */
  public static final List<List<Key>> OUTPUTS =
      List.of(
          all(
              List.of(
                  text(
                      "file",
                      "PATH",
                      "A file, a directory ending in /, or - for standard output.")),
              WRITING),
          List.of(
              text("kafka", "TOPIC", "The topic."),
              text("format", "json|avro|confluent-avro", "The records' format. Default: json."),
              SCHEMA));

  static final Key REGISTRY =
      section(
          "schema-registry",
          "A schema registry: its URL, or the URL and credentials.",
          List.of(
              text("url", "URL", "The registry's address."),
              text("user", "NAME", "The user, for basic authentication."),
              text("password", "TEXT", "The user's password.")));

  public static final List<Key> PIPELINE =
      List.of(
          text(
              "name",
              "NAME",
              "Names the job, its state and its own topics. Default: the file's name."),
          Key.of("tables", Shape.NAMED_SECTIONS, "", "The tables, by name."),
          Key.of("outputs", Shape.NAMED_SECTIONS, "", "Where to write tables, by table name."),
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
          Key.of("kafka", Shape.PAIRS, "", "Kafka client properties."),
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
              "How long a partition is silent before it is idle, or never. Default: 5s."),
          text(
              "max-ahead",
              "DURATION",
              "How far past the wall clock a row's time may be. Default: 1d."),
          Key.of("flink", Shape.PAIRS, "", "Flink options."));

  private Keys() {}

  private static List<Key> step(String name, String help, List<Key> inputs, List<Key> flags) {
    return all(List.of(section(name, help, all(inputs, flags, List.of(TIMEZONE)))), ANY_TABLE);
  }

  @SafeVarargs
  private static List<Key> all(List<Key>... groups) {
    List<Key> keys = new ArrayList<>();
    for (List<Key> group : groups) {
      keys.addAll(group);
    }
    return List.copyOf(keys);
  }
}
