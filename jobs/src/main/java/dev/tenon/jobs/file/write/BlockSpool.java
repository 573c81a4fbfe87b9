package dev.tenon.jobs.file.write;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.Scratch;
import dev.tenon.operators.batch.RowBlock;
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
 * file of blocks and one that lists them with their first positions. Only those lists are sorted.
 */
final class BlockSpool {
  private static final String DATA = "blocks-";
  private static final String LIST = "list-";

  private BlockSpool() {}

  /** Where one block's bytes are. */
  record Entry(Location file, long offset, int length, int rows, byte[] position) {}

  /** A task's writer. Without an encoding, blocks are kept as they are. */
  static Encoding.Writer writer(
      Location directory, int task, int width, Encoding.@Nullable Sequential encoding)
      throws IOException {
    CountingOutputStream data = new CountingOutputStream(Scratch.create(directory, DATA + task));
    DataOutputStream list = new DataOutputStream(Scratch.create(directory, LIST + task));
    Encoding.Writer encoder = encoding == null ? null : encoding.blocks(data);
    return new Encoding.Writer() {
      @Override
      public void write(RowBlock block) throws IOException {
        long start = data.getByteCount();
        if (encoder == null) {
          data.write(block.bytes());
        } else {
          encoder.write(block);
        }
        RowBlock.Cursor first = block.cursor(width);
        first.next();
        list.writeInt((int) (data.getByteCount() - start));
        list.writeInt(block.rowCount());
        list.writeInt(first.positionLength());
        list.write(first.position());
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
    };
  }

  /** Every block, as the tasks wrote them. */
  static List<Entry> entries(Location directory) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Location list : directory.list()) {
      if (list.name().startsWith(LIST)) {
        Location data = directory.child(DATA + list.name().substring(LIST.length()));
        try (InputStream in = list.open()) {
          long offset = 0;
          for (ByteBuffer bytes = ByteBuffer.wrap(in.readAllBytes()); bytes.hasRemaining(); ) {
            Entry entry =
                new Entry(data, offset, bytes.getInt(), bytes.getInt(), new byte[bytes.getInt()]);
            bytes.get(entry.position);
            entries.add(entry);
            offset += entry.length;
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
        byte[] bytes = new byte[entry.length];
        reader.read(entry, bytes);
        writer.write(new RowBlock(0, entry.rows, bytes));
      }
    }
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
