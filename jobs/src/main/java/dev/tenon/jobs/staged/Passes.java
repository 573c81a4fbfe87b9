package dev.tenon.jobs.staged;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * What is left to send of a staged table: history for consumers that came later, and last the pass
 * that every consumer takes.
 *
 * @param generation the newest for which history has been planned
 */
record Passes(int generation, List<Pass> passes) implements SourceSplit {
  /** Rows from {@code next} up to {@code end}, as {@link Change#history()} of one generation. */
  record Pass(int history, long next, long end) {}

  static Passes first(int generation) {
    return new Passes(generation, List.of(new Pass(0, 0, Long.MAX_VALUE)));
  }

  /** Adds a pass over the rows that were sent before a generation's consumers came. */
  Passes upTo(int resend) {
    if (resend <= generation) {
      return this;
    }
    List<Pass> more = new ArrayList<>(passes);
    more.add(passes.size() - 1, new Pass(resend, 0, passes.get(passes.size() - 1).next));
    return new Passes(resend, more);
  }

  @Override
  public String splitId() {
    return "rows";
  }

  /** Writes any number of them; the enumerator holds one until the reader has it. */
  static final class ListFormat implements SimpleVersionedSerializer<List<Passes>> {
    @Override
    public int getVersion() {
      return new Format().getVersion();
    }

    @Override
    public byte[] serialize(List<Passes> waiting) {
      return waiting.isEmpty() ? new byte[0] : new Format().serialize(waiting.get(0));
    }

    @Override
    public List<Passes> deserialize(int version, byte[] bytes) throws IOException {
      return bytes.length == 0 ? List.of() : List.of(new Format().deserialize(version, bytes));
    }
  }

  static final class Format implements SimpleVersionedSerializer<Passes> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Passes split) {
      ByteBuffer bytes = ByteBuffer.allocate(4 + 20 * split.passes.size()).putInt(split.generation);
      split.passes.forEach(pass -> bytes.putInt(pass.history).putLong(pass.next).putLong(pass.end));
      return bytes.array();
    }

    @Override
    public Passes deserialize(int version, byte[] stored) throws IOException {
      if (version != getVersion()) {
        throw new IOException("cannot restore a file table: its state has layout " + version);
      }
      ByteBuffer bytes = ByteBuffer.wrap(stored);
      int generation = bytes.getInt();
      List<Pass> passes = new ArrayList<>();
      while (bytes.hasRemaining()) {
        passes.add(new Pass(bytes.getInt(), bytes.getLong(), bytes.getLong()));
      }
      return new Passes(generation, passes);
    }
  }
}
