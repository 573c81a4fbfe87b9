package dev.tenon.jobs.file.write;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.ScratchDirectory;
import dev.tenon.operators.batch.block.Block;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Blocks that tasks have written in any order, to be read back in the table's. Each task has one
 * file of blocks and one that lists them with their first positions. Only those lists are sorted. A
 * run of blocks may instead be in a file of its own, with one entry in the list.
 */
final class BlockSpool {
  private static final String DATA = "blocks-";
  private static final String LIST = "list-";

  private static final String RUN = "run-";
  private static final int IN_OWN_FILE = -1;

  private BlockSpool() {}

  /** Where one block's bytes are, or a whole run's. */
  record Entry(Location file, long offset, int length, byte[] position) {
    boolean isRun() {
      return length == IN_OWN_FILE;
    }
  }

  /** A task's writer. */
  static final class Writer implements Encoding.Writer {
    private final Location directory;
    private final int task;
    private final CountingOutputStream data;
    private final DataOutputStream list;
    private final Encoding.@Nullable Writer encoder;
    private int runs;

    /** Without an encoding, blocks are kept as they are. */
    Writer(Location directory, int task, Encoding.@Nullable Sequential encoding)
        throws IOException {
      this.directory = directory;
      this.task = task;
      this.data = new CountingOutputStream(ScratchDirectory.create(directory, DATA + task));
      this.list = new DataOutputStream(ScratchDirectory.create(directory, LIST + task));
      this.encoder = encoding == null ? null : encoding.blocks(data);
    }

    @Override
    public void write(Block block) throws IOException {
      long start = data.getByteCount();
      if (encoder == null) {
        data.write(block.encode());
      } else {
        encoder.write(block);
      }
      list((int) (data.getByteCount() - start), block.start());
    }

    /** Opens the file for a run that starts at this position. */
    OutputStream startRun(byte[] position) throws IOException {
      list(IN_OWN_FILE, position);
      return ScratchDirectory.create(directory, RUN + task + "-" + runs++);
    }

    private void list(int length, byte[] position) throws IOException {
      list.writeInt(length);
      list.writeInt(position.length);
      list.write(position);
    }

    @Override
    public void close() throws IOException {
      try (list;
          data) {
        if (encoder != null) {
          encoder.close();
        }
      }
    }
  }

  /** Every block, as the tasks wrote them. */
  static List<Entry> entries(Location directory) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Location list : directory.list()) {
      if (list.name().startsWith(LIST)) {
        String task = list.name().substring(LIST.length());
        Location data = directory.child(DATA + task);
        try (InputStream in = list.open()) {
          long offset = 0;
          int runs = 0;
          for (ByteBuffer bytes = ByteBuffer.wrap(in.readAllBytes()); bytes.hasRemaining(); ) {
            int length = bytes.getInt();
            byte[] position = new byte[bytes.getInt()];
            bytes.get(position);
            if (length == IN_OWN_FILE) {
              entries.add(
                  new Entry(directory.child(RUN + task + "-" + runs++), 0, length, position));
            } else {
              entries.add(new Entry(data, offset, length, position));
              offset += length;
            }
          }
        }
      }
    }
    return entries;
  }

  static List<Entry> inOrder(Location directory) throws IOException {
    List<Entry> entries = entries(directory);
    entries.sort(Comparator.comparing(Entry::position, Arrays::compareUnsigned));
    return entries;
  }

  /** Passes on blocks that were kept as they are. */
  static void replay(List<Entry> entries, Encoding.Writer writer) throws IOException {
    try (Reader reader = new Reader()) {
      for (Entry entry : entries) {
        writer.write(reader.block(entry));
      }
    }
  }

  /** Of blocks that were kept as they are. */
  static long countRows(List<Entry> entries) throws IOException {
    long rows = 0;
    try (Reader reader = new Reader()) {
      for (Entry entry : entries) {
        rows += reader.block(entry).rowCount();
      }
    }
    return rows;
  }

  /** Copies blocks that were encoded. */
  static void copy(List<Entry> entries, OutputStream out) throws IOException {
    byte[] bytes = {};
    try (Reader reader = new Reader()) {
      for (Entry entry : entries) {
        bytes = bytes.length < entry.length ? new byte[2 * entry.length] : bytes;
        reader.read(entry, bytes);
        out.write(bytes, 0, entry.length);
      }
    }
  }

  private static final class Reader implements Closeable {
    private final Map<Location, FSDataInputStream> open = new HashMap<>();

    Block block(Entry entry) throws IOException {
      byte[] bytes = new byte[entry.length];
      read(entry, bytes);
      return Block.decode(bytes);
    }

    void read(Entry entry, byte[] target) throws IOException {
      FSDataInputStream in = open.get(entry.file);
      if (in == null) {
        in = entry.file.open();
        open.put(entry.file, in);
      }
      in.seek(entry.offset);
      IOUtils.readFully(in, target, 0, entry.length);
    }

    @Override
    public void close() throws IOException {
      IOUtils.close(open.values().toArray(Closeable[]::new));
    }
  }
}
