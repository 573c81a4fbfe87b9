package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.operators.series.PointColumn;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.OutputTag;

/**
 * What a task tells the others once it has walked its range: the right rows that later ranges start
 * from, and what it has to take on trust.
 *
 * @param carry the last rows of each key in the right pieces that the range owns
 * @param latestOwned the latest time in those pieces
 * @param earliest the least time in each of their blocks, by {@link #blockId}
 * @param firstUnread the first right block that the range did not read
 * @param latestSought the latest time for which it looked for a match
 */
@SuppressWarnings("NonApiType") // It must be serializable.
record RangeReport(
    int range,
    byte[] carry,
    long latestOwned,
    TreeMap<Long, Long> earliest,
    long firstUnread,
    long latestSought)
    implements Serializable {
  static final TypeInformation<RangeReport> TYPE = new Serializer().typeOf(RangeReport.class);
  static final OutputTag<RangeReport> TAG = new OutputTag<>("ranges", TYPE);

  static long blockId(int piece, int block) {
    return (long) piece << 32 | block;
  }

  /**
   * Checks what each range took on trust against what the others saw. Takes the reports in order.
   */
  static void verify(List<RangeReport> reports, List<TimeRange> ranges) {
    long latestBefore = PointColumn.NONE;
    for (RangeReport report : reports) {
      boolean missedLater =
          reports.stream()
              .flatMap(other -> other.earliest.tailMap(report.firstUnread).values().stream())
              .anyMatch(time -> time <= report.latestSought);
      if (missedLater || latestBefore > ranges.get(report.range).horizon()) {
        throw OrderedAsOf.unfit("a right row is far from its place");
      }
      latestBefore = Math.max(latestBefore, report.latestOwned);
    }
  }

  /** There is one for each task, so Java's own serialization does. */
  public static final class Serializer extends RecordSerializer<RangeReport> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(RangeReport report, DataOutputView target) throws IOException {
      writeBytes(InstantiationUtil.serializeObject(report), target);
    }

    @Override
    public RangeReport deserialize(DataInputView source) throws IOException {
      try {
        return InstantiationUtil.deserializeObject(readBytes(source), getClass().getClassLoader());
      } catch (ClassNotFoundException e) {
        throw new IOException(e);
      }
    }
  }
}
