package dev.tenon.jobs.file.read;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A piece, by its number in the source's plan, and how many of its rows are done with. */
public record PieceSplit(int piece, long rowsRead) implements SourceSplit {
  private static final int BYTES = Integer.BYTES + Long.BYTES;

  @Override
  public String splitId() {
    return Integer.toString(piece);
  }

  /** Writes the splits that are still to be handed out. */
  public static final class ListSerializer implements SimpleVersionedSerializer<List<PieceSplit>> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(List<PieceSplit> splits) {
      ByteBuffer bytes = ByteBuffer.allocate(BYTES * splits.size());
      splits.forEach(split -> bytes.putInt(split.piece).putLong(split.rowsRead));
      return bytes.array();
    }

    @Override
    public List<PieceSplit> deserialize(int version, byte[] serialized) throws IOException {
      if (version != getVersion()) {
        throw new IOException("cannot restore a file source from layout " + version);
      }
      List<PieceSplit> splits = new ArrayList<>();
      for (ByteBuffer bytes = ByteBuffer.wrap(serialized); bytes.hasRemaining(); ) {
        splits.add(new PieceSplit(bytes.getInt(), bytes.getLong()));
      }
      return splits;
    }
  }

  /** Writes one split, as a list of one. */
  public static final class Serializer implements SimpleVersionedSerializer<PieceSplit> {
    private final ListSerializer lists = new ListSerializer();

    @Override
    public int getVersion() {
      return lists.getVersion();
    }

    @Override
    public byte[] serialize(PieceSplit split) {
      return lists.serialize(List.of(split));
    }

    @Override
    public PieceSplit deserialize(int version, byte[] serialized) throws IOException {
      return lists.deserialize(version, serialized).get(0);
    }
  }
}
