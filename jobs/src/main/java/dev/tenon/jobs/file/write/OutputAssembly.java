package dev.tenon.jobs.file.write;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.ScratchDirectory;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.block.Block;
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
public sealed interface OutputAssembly {
  String PARTS = "parts";

  StagingSink.TaskFiles taskFiles();

  /** Writes the one file that holds every row. */
  void writeTo(OutputStream out) throws IOException;

  /** Tasks encode their blocks, and the bytes are copied in the order of the blocks. */
  record Copied(Location directory, Encoding.Sequential encoding, boolean ordered)
      implements OutputAssembly, Serializable {
    @Override
    public StagingSink.TaskFiles taskFiles() {
      return task -> new BlockSpool.Writer(directory, task, encoding);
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
      implements OutputAssembly, Serializable {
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
        public void write(Block block) throws IOException {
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

    private Encoding.Writer open(int task) throws IOException {
      return encoding.open(ScratchDirectory.create(directory, name(task)));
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
   * For a container in order, whose row groups are far larger than blocks. Tasks encode the long
   * runs of blocks. What lies between those can be encoded only once the order is known, by the
   * client, and then all the files are joined.
   */
  record Stretches(Location directory, Encoding.Container encoding)
      implements OutputAssembly, Serializable {
    private static final int FEWEST_BLOCKS = 256;

    @Override
    public StagingSink.TaskFiles taskFiles() {
      return task -> new RunWriter(new BlockSpool.Writer(directory, task, null), encoding);
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      List<List<BlockSpool.Entry>> stretches = stretches(BlockSpool.inOrder(directory));
      encoding.join(
          InParallel.map(
              stretches.size(), number -> encoded(stretches.get(number), "stretch-" + number)),
          out);
    }

    /** Each run by itself, and the blocks between them in about a stretch for each core. */
    private static List<List<BlockSpool.Entry>> stretches(List<BlockSpool.Entry> entries) {
      int longest =
          Math.max(FEWEST_BLOCKS, 1 + entries.size() / Runtime.getRuntime().availableProcessors());
      List<List<BlockSpool.Entry>> stretches = new ArrayList<>();
      int start = 0;
      for (int end = 1; end < entries.size(); end++) {
        if (entries.get(start).isRun() || entries.get(end).isRun() || end - start == longest) {
          stretches.add(entries.subList(start, end));
          start = end;
        }
      }
      stretches.add(entries.subList(start, entries.size()));
      return stretches;
    }

    private StoredFile encoded(List<BlockSpool.Entry> stretch, String name) throws IOException {
      if (!stretch.isEmpty() && stretch.get(0).isRun()) {
        return stretch.get(0).file().stat();
      }
      try (Encoding.Writer writer = encoding.open(ScratchDirectory.create(directory, name))) {
        BlockSpool.replay(stretch, writer);
      }
      return directory.child(name).stat();
    }
  }

  /** The client writes the rows in order. */
  record Replayed(Location directory, Encoding.Single encoding)
      implements OutputAssembly, Serializable {
    @Override
    public StagingSink.TaskFiles taskFiles() {
      return task -> new BlockSpool.Writer(directory, task, null);
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      List<BlockSpool.Entry> blocks = BlockSpool.inOrder(directory);
      encoding.checkRows(BlockSpool.countRows(blocks));
      try (Encoding.Writer writer = encoding.open(out)) {
        BlockSpool.replay(blocks, writer);
      }
    }
  }

  /** The rows are shown to a person, in order. */
  record Shown(Location directory, TableSchema table) implements OutputAssembly, Serializable {
    @Override
    public StagingSink.TaskFiles taskFiles() {
      return task -> new BlockSpool.Writer(directory, task, null);
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      try (TerminalTable grid = new TerminalTable(table, out)) {
        BlockSpool.replay(BlockSpool.inOrder(directory), grid);
      }
    }
  }
}
