package dev.tenon.jobs.feed;

import dev.tenon.jobs.file.options.Compression;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.options.FileName;
import dev.tenon.jobs.kafka.format.RejectedRows;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.status.StoredReject;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's rejected rows as a file that {@link FilePublisher} takes. It appears when
 * whole.
 */
public final class RejectExport implements Consumer<StoredReject>, AutoCloseable {
  private final Pipeline pipeline;
  private final String name;
  private final Path file;
  private final Path staged;
  private final Writer lines;
  private @Nullable String table;
  private @Nullable RejectedRows rows;
  private long written;
  private long leftOut;

  public RejectExport(Pipeline pipeline, String name, Path directory) throws IOException {
    this.pipeline = pipeline;
    this.name = name;
    FileName parts = FileName.of(name);
    if (!parts.format().equals(Optional.of(FileFormat.JSONL))
        || parts.compression() != Compression.NONE) {
      throw new UserException(
              "cannot export rejects to " + name + ": they are written as JSON Lines")
          .hint("give the file a name that ends in .jsonl");
    }
    file = directory.resolve(name);
    staged = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
    if (!Files.isDirectory(staged.resolveSibling("."))) {
      throw new UserException("cannot write " + name + ": its directory does not exist");
    }
    lines = Files.newBufferedWriter(staged);
  }

  @Override
  public void accept(StoredReject reject) {
    TableDefinition definition = pipeline.tables().get(reject.table());
    byte[] value = reject.value();
    if (definition == null
        || !(definition.step() instanceof KafkaTable topic)
        || value == null
        || reject.truncated()) {
      leftOut++;
      return;
    }
    if (rows == null) {
      table = reject.table();
      rows = new RejectedRows(table, topic, pipeline.live());
    } else if (!reject.table().equals(table)) {
      throw new UserException(
              "cannot export the rejects of both %s and %s: a file is fed to one table"
                  .formatted(table, reject.table()))
          .hint("name one with --table");
    }
    try {
      Optional<String> line = rows.line(reject.key(), value);
      if (line.isPresent()) {
        lines.append(line.get()).append('\n');
        written++;
      } else {
        leftOut++;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Puts the file in place, and says how to feed it. */
  public void finish(String pipelineFile, Terminal terminal) throws IOException {
    lines.close();
    Files.move(staged, file, StandardCopyOption.ATOMIC_MOVE);
    if (leftOut > 0) {
      terminal.warn(
          "rejects that hold no whole row of a topic are left out: %d; --format jsonl shows them"
              .formatted(leftOut));
    }
    terminal.say("wrote %d %s to %s".formatted(written, written == 1 ? "row" : "rows", name));
    if (table != null && written > 0) {
      terminal.say(
          "  correct them, then run: tenon feed %s %s %s"
              .formatted(
                  UserException.shellWord(pipelineFile),
                  UserException.shellWord(table),
                  UserException.shellWord(name)));
    }
  }

  @Override
  public void close() throws IOException {
    lines.close();
    Files.deleteIfExists(staged);
  }
}
