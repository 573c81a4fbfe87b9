package dev.tenon.jobs.watch;

import dev.tenon.jobs.file.PrintedRows;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.jobs.plan.Explanation;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.live.Change;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroSchemas;
import dev.tenon.schemas.values.JsonPrinter;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.VarCharType;

/** Shows the topic that one of a pipeline's tables is written to, or else read from. */
public final class Watch {
  private final Pipeline pipeline;
  private final String name;
  private final KafkaTable topic;
  private final Terminal terminal;

  public Watch(Pipeline pipeline, String name, Terminal terminal) {
    this.pipeline = pipeline;
    this.name = name;
    this.terminal = terminal;
    this.topic =
        topicOf(pipeline, name, () -> Explanation.of(pipeline, terminal))
            .orElseThrow(this::inNoTopic);
  }

  /** Opens the topic. */
  public TopicFollower open(TopicFollower.Reach reach) {
    return new TopicFollower(name, topic, pipeline.live(), reach);
  }

  /** Prints a log's rows, or a changing table's in the order of their keys. */
  public void printOnce() throws IOException {
    try (TopicFollower follower = open(TopicFollower.Reach.WHOLE);
        PrintedRows out = new PrintedRows(follower.schema(), terminal)) {
      TableSchema table = follower.schema();
      KeyEncoder keys = KeyEncoder.of(table, table.keyPositions());
      Map<byte[], BinaryRowData> current = new TreeMap<>(Arrays::compareUnsigned);
      follower.readPresent(
          (kind, row, timestamp) -> {
            if (table.key().isEmpty()) {
              out.add(row);
            } else {
              KeyBuffer key = new KeyBuffer();
              keys.encode(row, key);
              current.compute(
                  key.toBytes(), (same, old) -> kind == Change.Kind.DELETE ? null : row);
            }
          });
      for (BinaryRowData row : current.values()) {
        out.add(row);
      }
      follower.faults().ifPresent(terminal::warn);
    } catch (IOException e) {
      PrintedRows.passOverClosedPipe(e);
    }
  }

  /** Shows changes as they come, until told to stop. */
  public void follow(BooleanSupplier stopped) throws IOException {
    try (TopicFollower follower =
        open(terminal.outIsTerminal() ? TopicFollower.Reach.NEWEST : TopicFollower.Reach.WHOLE)) {
      if (terminal.outIsTerminal()) {
        draw(follower, stopped);
      } else {
        stream(follower, stopped);
      }
      follower.faults().ifPresent(terminal::warn);
    } catch (IOException e) {
      PrintedRows.passOverClosedPipe(e);
    }
  }

  private void draw(TopicFollower follower, BooleanSupplier stopped) throws IOException {
    TableGrid rows = new TableGrid(name, follower.schema());
    try (Screen screen = new Screen(terminal)) {
      while (!stopped.getAsBoolean()) {
        follower.pollFor(Screen.FRAME, rows);
        screen.draw(
            List.of(rows.grid()),
            follower
                .trouble()
                .or(follower::faults)
                .orElse("topic " + topic.topic() + "; Ctrl-C ends"));
      }
    }
  }

  private void stream(TopicFollower follower, BooleanSupplier stopped) throws IOException {
    JsonPrinter rows = new JsonPrinter(follower.schema());
    JsonPrinter keys = new JsonPrinter(follower.schema(), follower.schema().keyPositions());
    ChangeLines out = new ChangeLines(terminal.out());
    while (!stopped.getAsBoolean()) {
      follower.pollFor(
          Screen.FRAME,
          (kind, row, timestamp) -> {
            if (kind == Change.Kind.DELETE) {
              out.delete(keys.bytes(row));
            } else {
              out.put(rows.bytes(row));
            }
          });
      out.flush();
    }
  }

  /** The topic that a table is written to, or else read from. Only an output needs the plan. */
  public static Optional<KafkaTable> topicOf(
      Pipeline pipeline, String name, Supplier<Explanation> plan) {
    for (Output output : pipeline.outputs()) {
      if (output instanceof TopicTarget written && written.table().equals(name)) {
        return Optional.of(reading(written, plan.get().schema(name)));
      }
    }
    return pipeline.table(name).step() instanceof KafkaTable read
        ? Optional.of(read)
        : Optional.empty();
  }

  private UserException inNoTopic() {
    return new UserException("cannot watch " + name + ": it is in no topic")
        .hint("add it to the outputs, as in outputs: {%s: {kafka: TOPIC}}".formatted(name))
        .at(pipeline.table(name).place());
  }

  /**
   * The table that reads back what an output writes. In JSON, text from a file keeps its spelling.
   */
  private static KafkaTable reading(TopicTarget output, TableSchema table) {
    boolean json = output.format() == RecordFormat.JSON;
    List<Column> columns =
        table.columns().stream()
            .map(
                column ->
                    Column.of(
                        column.name(),
                        json && column.text() != null ? VarCharType.STRING_TYPE : column.type()))
            .toList();
    String writer =
        json || output.avroSchema() != null
            ? output.avroSchema()
            : AvroSchemas.of(table).toString();
    return new KafkaTable(
        output.topic(),
        output.format(),
        writer,
        columns,
        table.key(),
        null,
        Duration.ZERO,
        null,
        null,
        SourceFilter.NONE,
        null);
  }
}
