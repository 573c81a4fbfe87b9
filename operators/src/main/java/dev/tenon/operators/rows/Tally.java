package dev.tenon.operators.rows;

import dev.tenon.schemas.Choices;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/**
 * One count of one table. It shows as the Flink metric {@code tenon.<table>.<what>} while the job
 * runs, and as an accumulator in the job's result.
 */
public final class Tally {
  /** What is counted. */
  public enum What {
    ROWS_IN,
    ROWS_OUT,
    /** Records sent to the table's output topics. */
    WRITTEN,
    /** Left rows that found no match. */
    UNMATCHED_LEFT,
    UNMATCHED_RIGHT,
    /** Left rows that could not match, for a null key or time. They are unmatched as well. */
    NULL_LEFT,
    NULL_RIGHT,
    /** Empty rows in a text file. */
    SKIPPED,
    /** Rows of a text file that have fewer fields than its header. The missing ones are null. */
    PADDED,
    /** Rows sent because a right row changed. */
    FAN_OUT,
    LATE,
    REJECTED;

    /** The name of this count's accumulator. */
    public String of(String table) {
      return "tenon." + table + "." + Choices.spell(this);
    }
  }

  /** One subtask's count, by a name that its next attempt has too. */
  public record Name(String table, What what, String task, int subtask) {}

  private record Owner(JobID job, Name name, int attempt) {}

  /** A counter is forgotten once its task is gone. */
  private static final Map<LongCounter, Owner> OPEN = new WeakHashMap<>();

  private final LongCounter total;
  private final Counter metric;

  private Tally(LongCounter total, Counter metric) {
    this.total = total;
    this.metric = metric;
  }

  /** Call once for each count in an operator; a table's operators in one task add up. */
  public static Tally open(RuntimeContext context, String table, What what) {
    Counter metric = metrics(context.getMetricGroup(), table).counter(Choices.spell(what));
    LongCounter total = context.getLongCounter(what.of(table));
    TaskInfo task = context.getTaskInfo();
    Name name = new Name(table, what, task.getTaskName(), task.getIndexOfThisSubtask());
    synchronized (OPEN) {
      OPEN.put(total, new Owner(context.getJobInfo().getJobId(), name, task.getAttemptNumber()));
    }
    return new Tally(total, metric);
  }

  /** The counts of a job's subtasks that run in this process, each of its last attempt. */
  public static Map<Name, Long> inThisProcess(JobID job) {
    Map<Name, Long> counts = new HashMap<>();
    synchronized (OPEN) {
      OPEN.entrySet().stream()
          .filter(entry -> entry.getValue().job.equals(job))
          .sorted(Comparator.comparingInt(entry -> entry.getValue().attempt))
          .forEach(
              entry -> counts.put(entry.getValue().name, entry.getKey().getLocalValuePrimitive()));
    }
    return counts;
  }

  /** The group for a table's metrics. */
  public static MetricGroup metrics(MetricGroup operator, String table) {
    return operator.addGroup("tenon", table);
  }

  public void add(long count) {
    total.add(count);
    metric.inc(count);
  }
}
