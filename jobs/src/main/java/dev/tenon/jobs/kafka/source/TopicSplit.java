package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.format.KeyForm;
import dev.tenon.jobs.kafka.source.time.PartitionActivity;
import dev.tenon.operators.live.Change;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * How far one partition has been read.
 *
 * @param first the offset at which the table begins
 * @param loadEnd the offset up to which it must be read before the table counts as loaded
 * @param generation the newest generation whose history has been read or is among the passes
 * @param passes in turn: those that read again for added consumers, each up to the offset of the
 *     last, and last the one that reads news
 */
public record TopicSplit(
    int partition,
    long first,
    long loadEnd,
    int generation,
    KeyForm keyForm,
    List<Pass> passes,
    PartitionActivity activity)
    implements SourceSplit {
  public static final Serializer SERIALIZER = new Serializer();

  /**
   * One walk over the partition.
   *
   * @param history what its changes carry as {@link Change#history()}
   * @param offset the next one to read
   * @param newest the newest event time that it has seen
   */
  public record Pass(int history, long offset, @Nullable TimestampData newest) {}

  static TopicSplit unread(int partition, long first, long loadEnd, int generation) {
    return new TopicSplit(
        partition,
        first,
        loadEnd,
        generation,
        KeyForm.UNKNOWN,
        List.of(new Pass(0, first, null)),
        PartitionActivity.NONE);
  }

  /**
   * Adds a pass for the consumers of a generation, unless they have had one or need none.
   *
   * @param held the first offset that the partition holds. The launch has seen to it that they can
   *     do without what is gone
   */
  TopicSplit resentFor(int wanted, long held) {
    if (wanted <= generation) {
      return this;
    }
    List<Pass> more = new ArrayList<>(passes);
    if (passes.get(passes.size() - 1).offset > Math.max(first, held)) {
      more.add(more.size() - 1, new Pass(wanted, Math.max(first, held), null));
    }
    return new TopicSplit(partition, first, loadEnd, wanted, keyForm, more, activity);
  }

  @Override
  public String splitId() {
    return Integer.toString(partition);
  }

  /** Writes a split's fields in order. */
  static final class Serializer extends StateFormat<TopicSplit> {
    @Override
    void write(TopicSplit split, DataOutput out) throws IOException {
      out.writeInt(split.partition);
      out.writeLong(split.first);
      out.writeLong(split.loadEnd);
      out.writeInt(split.generation);
      out.writeByte(split.keyForm.ordinal());
      out.writeInt(split.passes.size());
      for (Pass pass : split.passes) {
        out.writeInt(pass.history);
        out.writeLong(pass.offset);
        out.writeBoolean(pass.newest != null);
        if (pass.newest != null) {
          out.writeLong(pass.newest.getMillisecond());
          out.writeInt(pass.newest.getNanoOfMillisecond());
        }
      }
      out.writeLong(split.activity.last());
      out.writeInt(split.activity.seconds());
    }

    @Override
    TopicSplit read(int layout, DataInput in) throws IOException {
      int partition = in.readInt();
      long first = in.readLong();
      long loadEnd = in.readLong();
      int generation = in.readInt();
      KeyForm keyForm = KeyForm.values()[in.readByte()];
      List<Pass> passes = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        passes.add(
            new Pass(
                in.readInt(),
                in.readLong(),
                in.readBoolean()
                    ? TimestampData.fromEpochMillis(in.readLong(), in.readInt())
                    : null));
      }
      PartitionActivity activity =
          layout < 2 ? PartitionActivity.NONE : new PartitionActivity(in.readLong(), in.readInt());
      return new TopicSplit(partition, first, loadEnd, generation, keyForm, passes, activity);
    }
  }
}
