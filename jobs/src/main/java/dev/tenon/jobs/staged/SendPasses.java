package dev.tenon.jobs.staged;

import dev.tenon.operators.live.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * What is left to send of a staged table. The last pass is over the rows that the table ends on.
 * Ahead of it are history for consumers that came later, older versions and the changes from them.
 *
 * @param generation the newest for which history has been planned
 * @param launch the id of the job whose planned version is among the passes, or has been
 */
record SendPasses(int generation, long launch, List<Pass> passes) implements SourceSplit {
  static final long ALL = Long.MAX_VALUE;

  /**
   * Rows from {@code next} up to {@code end}, as {@link Change#history()} of one generation.
   *
   * @param file empty in layout 1, which had only one
   */
  record Pass(String file, int history, long next, long end) {
    Pass at(long row) {
      return new Pass(file, history, row, end);
    }
  }

  static SendPasses first(int generation, long launch, String file) {
    return new SendPasses(generation, launch, List.of(new Pass(file, 0, 0, ALL)));
  }

  Pass last() {
    return passes.get(passes.size() - 1);
  }

  /** Adds a pass over the rows that were sent before a generation's consumers came. */
  SendPasses upTo(int resend) {
    if (resend <= generation) {
      return this;
    }
    List<Pass> more = new ArrayList<>(passes);
    more.add(passes.size() - 1, new Pass(last().file, resend, 0, last().next));
    return new SendPasses(resend, launch, more);
  }

  SendPasses withFiles(UnaryOperator<String> renaming) {
    return new SendPasses(
        generation,
        launch,
        passes.stream()
            .map(pass -> new Pass(renaming.apply(pass.file), pass.history, pass.next, pass.end))
            .toList());
  }

  @Override
  public String splitId() {
    return "rows";
  }

  /** Writes any number of them; the enumerator holds one until the reader has it. */
  static final class ListFormat implements SimpleVersionedSerializer<List<SendPasses>> {
    @Override
    public int getVersion() {
      return new Format().getVersion();
    }

    @Override
    public byte[] serialize(List<SendPasses> waiting) throws IOException {
      return waiting.isEmpty() ? new byte[0] : new Format().serialize(waiting.get(0));
    }

    @Override
    public List<SendPasses> deserialize(int version, byte[] bytes) throws IOException {
      return bytes.length == 0 ? List.of() : List.of(new Format().deserialize(version, bytes));
    }
  }

  static final class Format implements SimpleVersionedSerializer<SendPasses> {
    @Override
    public int getVersion() {
      return 2;
    }

    @Override
    public byte[] serialize(SendPasses split) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(128);
      out.writeInt(split.generation);
      out.writeLong(split.launch);
      for (Pass pass : split.passes) {
        out.writeUTF(pass.file);
        out.writeInt(pass.history);
        out.writeLong(pass.next);
        out.writeLong(pass.end);
      }
      return out.getCopyOfBuffer();
    }

    @Override
    public SendPasses deserialize(int version, byte[] stored) throws IOException {
      if (version > getVersion()) {
        throw new IOException("cannot restore a file table: its state has layout " + version);
      }
      DataInputDeserializer in = new DataInputDeserializer(stored);
      int generation = in.readInt();
      long launch = version == 1 ? 0 : in.readLong();
      List<Pass> passes = new ArrayList<>();
      while (in.available() > 0) {
        passes.add(
            new Pass(version == 1 ? "" : in.readUTF(), in.readInt(), in.readLong(), in.readLong()));
      }
      return new SendPasses(generation, launch, passes);
    }
  }
}
