package dev.tenon.jobs.file.write;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.Scratch;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A way to make an output: what the tasks leave in a scratch directory, and how that is put
 * together.
 */
public sealed interface Assembly {
  String PARTS = "parts";

  StagingSink.TaskFiles taskFiles();

  /** Writes the one file that holds every row. */
  void writeTo(OutputStream out) throws IOException;

  /** Tasks encode their blocks, and the bytes are copied in the order of the blocks. */
  record Copied(Location directory, int width, Encoding.Sequential encoding, boolean ordered)
      implements Assembly, Serializable {
    @Override
    public StagingSink.TaskFiles taskFiles() {
      return task -> BlockSpool.writer(directory, task, width, encoding);
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      out.write(encoding.header());
      BlockSpool.copy(ordered ? BlockSpool.inOrder(directory) : BlockSpool.entries(directory), out);
    }
  }

  /**
   * Each task writes a whole file.
   *
   * @param extension that of the files, with its dot
   */
  record Parts(Location directory, Encoding encoding, String extension)
      implements Assembly, Serializable {
    @Override
    public StagingSink.TaskFiles taskFiles() {
      return this::onFirstBlock;
    }

    private Encoding.Writer onFirstBlock(int task) throws IOException {
      // An earlier attempt may have had rows, and this one none.
      directory.child(name(task)).delete();
      return new Encoding.Writer() {
        private Encoding.@Nullable Writer file;

        @Override
        public void write(RowBlock block) throws IOException {
          if (file == null) {
            file = open(task);
          }
          file.write(block);
        }

        @Override
        public void close() throws IOException {
          if (file != null) {
            file.close();
          }
        }
      };
    }

    private String name(int task) {
      return String.format(Locale.ROOT, "%s/part-%05d%s", PARTS, task, extension);
    }

    Encoding.Writer open(int task) throws IOException {
      return encoding.open(Scratch.create(directory, name(task)));
    }

    /** The directory of parts, with one that has no rows if no task had any. */
    public Location finish() throws IOException {
      Location parts = directory.child(PARTS);
      if (!parts.exists() || parts.list().isEmpty()) {
        open(0).close();
      }
      return parts;
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      List<StoredFile> files = new ArrayList<>();
      for (Location part : finish().list()) {
        files.add(part.stat());
      }
      if (files.size() > 1) {
        ((Encoding.Container) encoding).join(files, out);
        return;
      }
      try (InputStream only = files.get(0).location().open()) {
        only.transferTo(out);
      }
    }
  }

  /**
   * For a container in order. Its row groups are far larger than blocks, so they can be encoded
   * only once the order is known: a long stretch on each of the client's cores.
   */
  record Stretches(Parts parts, int width) implements Assembly, Serializable {
    private static final int FEWEST_BLOCKS = 256;

    @Override
    public StagingSink.TaskFiles taskFiles() {
      return task -> BlockSpool.writer(parts.directory, task, width, null);
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      List<BlockSpool.Entry> blocks = BlockSpool.inOrder(parts.directory);
      int count =
          Math.min(Runtime.getRuntime().availableProcessors(), 1 + blocks.size() / FEWEST_BLOCKS);
      InParallel.map(
          count,
          stretch -> {
            try (Encoding.Writer writer = parts.open(stretch)) {
              BlockSpool.replay(
                  blocks.subList(
                      (int) ((long) blocks.size() * stretch / count),
                      (int) (blocks.size() * (stretch + 1L) / count)),
                  writer);
            }
            return stretch;
          });
      parts.writeTo(out);
    }
  }

  /** The rows are shown to a person, in order. */
  record Shown(Location directory, TableSchema table) implements Assembly, Serializable {
    @Override
    public StagingSink.TaskFiles taskFiles() {
      return task -> BlockSpool.writer(directory, task, table.width(), null);
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      try (Grid grid = new Grid(table, out)) {
        BlockSpool.replay(BlockSpool.inOrder(directory), grid);
      }
    }
  }
}
