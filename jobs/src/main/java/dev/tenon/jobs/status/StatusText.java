package dev.tenon.jobs.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.status.PipelineStatus.Partition;
import dev.tenon.jobs.status.PipelineStatus.Table;
import dev.tenon.jobs.watch.TextColumns;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.spec.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The lines that {@code tenon status} and {@code tenon rejects} print. */
public final class StatusText {
  private StatusText() {}

  /** A line for the job, then one for each table and for each partition of a topic. */
  public static List<String> lines(String pipeline, PipelineStatus status) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("table", "state", "time", "behind", "rows", "rows/s", "written", "rejects"));
    for (Table table : status.tables()) {
      rows.add(
          List.of(
              table.name(),
              text(table.flow()),
              text(table.time()),
              text(table.topic() == null ? null : table.behind()),
              text(table.rows()),
              text(table.rows() == null || !status.isRunning() ? null : table.rowsPerSecond()),
              text(table.written()),
              text(table.rejects())));
      for (Partition read : table.partitions()) {
        String name = "  partition " + read.partition();
        rows.add(
            List.of(
                name, text(read.flow()), text(read.time()), text(read.behind()), "", "", "", ""));
      }
    }
    List<String> lines = new ArrayList<>(List.of(headline(pipeline, status), ""));
    lines.addAll(TextColumns.align(rows));
    return lines;
  }

  /** An object for each table, each with what there is to say of the whole job. */
  public static List<String> jsonLines(PipelineStatus status) {
    PipelineStatus.Checkpoint checkpoint = status.checkpoint();
    List<String> lines = new ArrayList<>();
    for (Table table : status.tables()) {
      ObjectNode line = StatusJson.MAPPER.createObjectNode().put("table", table.name());
      line.setAll(StatusJson.MAPPER.<ObjectNode>valueToTree(table));
      line.remove("name");
      line.path("partitions").forEach(partition -> ((ObjectNode) partition).remove("moved"));
      line.put("behind", table.behind())
          .put("running", status.isRunning())
          .put("reported", Instant.ofEpochMilli(status.reported()).toString())
          .put("checkpoint", checkpoint == null ? null : checkpoint.id())
          .put(
              "checkpointTime",
              checkpoint == null ? null : Instant.ofEpochMilli(checkpoint.completed()).toString());
      lines.add(line.toString());
    }
    return lines;
  }

  /** A line for each group. The reason comes last and whole. */
  public static List<String> lines(List<RejectGroups.Group> groups) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("table", "rejects", "first", "last")));
    List<String> reasons = new ArrayList<>(List.of("reason"));
    for (RejectGroups.Group group : groups) {
      rows.add(
          List.of(group.table(), text(group.count()), moment(group.first()), moment(group.last())));
      reasons.add(Terminal.printable(group.reason()));
    }
    List<String> lines = new ArrayList<>(TextColumns.align(rows));
    lines.set(0, lines.get(0) + " ".repeat(moment(Instant.EPOCH).length() - "last".length()));
    for (int i = 0; i < lines.size(); i++) {
      lines.set(i, lines.get(i) + "  " + reasons.get(i));
    }
    return lines;
  }

  private static String headline(String pipeline, PipelineStatus status) {
    String state =
        status.isRunning()
            ? "has been running for " + since(status.started())
            : status.stopped()
                ? "stopped %s ago".formatted(since(status.reported()))
                : "has not reported for " + since(status.reported());
    PipelineStatus.Checkpoint checkpoint = status.checkpoint();
    return "%s %s; %s"
        .formatted(
            pipeline,
            state,
            checkpoint == null
                ? "no checkpoint since its start"
                : "last checkpoint %d at %s"
                    .formatted(
                        checkpoint.id(), moment(Instant.ofEpochMilli(checkpoint.completed()))));
  }

  private static String since(long moment) {
    return Durations.print(
        Duration.ofSeconds(Math.max(1, (System.currentTimeMillis() - moment) / 1000)));
  }

  private static String moment(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private static String text(@Nullable Object value) {
    return value instanceof PartitionState flow ? Choices.spell(flow) : Objects.toString(value, "");
  }
}
