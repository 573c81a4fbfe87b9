package dev.tenon.jobs.kafka.source;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.io.SimpleVersionedSerialization;

/** Reads a topic's offsets out of a checkpoint. */
public final class StoredOffsets {
  private StoredOffsets() {}

  /**
   * The least offset that each partition is still to read.
   *
   * @param readerState the entries of the source operator's list state {@code SourceReaderState}
   */
  public static Map<Integer, Long> of(List<byte[]> readerState) throws IOException {
    Map<Integer, Long> offsets = new TreeMap<>();
    for (byte[] entry : readerState) {
      TopicSplit split =
          SimpleVersionedSerialization.readVersionAndDeSerialize(TopicSplit.SERIALIZER, entry);
      split.passes().forEach(pass -> offsets.merge(split.partition(), pass.offset(), Math::min));
    }
    return offsets;
  }
}
