package dev.tenon.operators.concat;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.ConcatLayout;
import dev.tenon.schemas.spec.Concat;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Appends logs by column name as their rows come. The result has an event time if all inputs have
 * the same one.
 */
public final class LiveConcat {
  private LiveConcat() {}

  /** Takes inputs that have the job's parallelism or, as a file does, one subtask. */
  public static LiveResult of(LiveStep step, List<LiveTable> inputs, Concat spec) {
    for (LiveTable input : inputs) {
      if (input.isChanging()) {
        throw new UserException(
                "cannot concat the changing table " + input.name() + " while a job runs")
            .hint("remove its key to append every record, or join it with how: full");
      }
    }

    // The warnings are about range indexes, which a topic neither has nor carries.
    ConcatLayout layout =
        ConcatLayout.of(
            step.name(), inputs.stream().map(LiveTable::schema).toList(), spec, warning -> {});
    int subtasks =
        inputs.stream().mapToInt(input -> input.changes().getParallelism()).max().orElseThrow();
    List<DataStream<Change>> aligned = new ArrayList<>();
    List<DataStream<Reject>> rejects = new ArrayList<>();
    for (LiveTable input : inputs) {
      boolean narrow = input.changes().getParallelism() < subtasks;
      Align align = new Align(step, layout, aligned.size(), input.name(), narrow ? subtasks : 1);
      SingleOutputStreamOperator<Change> rows =
          step.chain(
              "align-" + aligned.size(),
              input.changes(),
              input.changes().transform("align", Change.TYPE, align));
      aligned.add(
          narrow
              ? rows.partitionCustom((Integer target, int targets) -> target, LiveConcat::target)
              : rows.forward());
      rejects.add(rows.getSideOutput(Reject.TAG));
    }
    SingleOutputStreamOperator<Change> changes =
        union(aligned)
            .filter(new LastLoaded(inputs.size()))
            .uid(step.uid("concat"))
            .name(step.uid("concat"));
    changes.getTransformation().setParallelism(subtasks, false);
    TableSchema schema = withCommonTime(layout);
    int compared = schema.width() - (spec.sourceColumn() == null ? 0 : 1);
    DataStream<Change> rows =
        spec.distinct() ? LiveDistinct.of(step, schema, compared, changes) : changes;
    return new LiveResult(new LiveTable(step.name(), schema, rows), union(rejects));
  }

  /** A narrow input's rows stay together and in order, but every subtask waits for its LOADED. */
  private static Integer target(Change change) {
    return change.kind() == Change.Kind.LOADED ? change.partition() : 0;
  }

  private static <T> DataStream<T> union(List<DataStream<T>> streams) {
    return streams.stream().reduce((some, more) -> some.union(more)).orElseThrow();
  }

  /** A time that is moved to another zone would no longer be the one of its watermarks. */
  private static TableSchema withCommonTime(ConcatLayout layout) {
    TableSchema schema = TableSchema.of(layout.schema().label(), layout.schema().columns());
    String time = layout.inputs().get(0).time();
    boolean common =
        time != null
            && layout.inputs().stream()
                .allMatch(
                    input ->
                        time.equals(input.time()) && isZoned(input, time) == isZoned(schema, time));
    return common ? schema.withTime(requireNonNull(time)) : schema;
  }

  private static boolean isZoned(TableSchema table, String column) {
    return Times.isZoned(table.column(table.position(column, "take the time from")).type());
  }

  private static final class Align extends SignalOperator<Change>
      implements OneInputStreamOperator<Change, Change> {
    private static final long serialVersionUID = 1L;

    private final LiveStep step;
    private final ConcatLayout layout;
    private final int input;
    private final String name;
    private final int targets;
    private transient RowAligner aligner;
    private transient RowWriter writer;

    Align(LiveStep step, ConcatLayout layout, int input, String name, int targets) {
      this.step = step;
      this.targets = targets;
      this.layout = layout;
      this.input = input;
      this.name = name;
    }

    @Override
    public void open() throws Exception {
      super.open();
      aligner = new RowAligner(layout, input, name);
      writer = new RowWriter(layout.schema());
    }

    @Override
    public void processElement(StreamRecord<Change> element) {
      Change change = element.getValue();
      if (change.kind() == Change.Kind.LOADED) {
        for (int target = 0; target < targets; target++) {
          output.collect(
              new StreamRecord<>(new Change(change.kind(), change.row(), target, -1, 0)));
        }
        return;
      }
      TableSchema schema = layout.inputs().get(input);
      byte[] row;
      try {
        row = Rows.bytes(aligner.align(Rows.wrap(change.row(), schema.width()), writer));
      } catch (UserException e) {
        if (step.takes(change)) {
          output.collect(
              Reject.TAG, new StreamRecord<>(Reject.of(e.getMessage(), name, schema, change)));
        }
        return;
      }
      output.collect(new StreamRecord<>(change.withRow(row)));
    }

    /**
     * A file that has ended must not take the result's time to its end while the topics are idle.
     */
    @Override
    public void processWatermark(Watermark mark) throws Exception {
      if (mark.getTimestamp() == Long.MAX_VALUE) {
        sendIdleness(true);
      } else {
        super.processWatermark(mark);
      }
    }
  }

  /** Passes rows on, and {@link Change#LOADED} once it has come from every input. */
  private static final class LastLoaded implements FilterFunction<Change> {
    private static final long serialVersionUID = 1L;

    private int loading;

    LastLoaded(int inputs) {
      this.loading = inputs;
    }

    @Override
    public boolean filter(Change change) {
      return change.kind() != Change.Kind.LOADED || --loading == 0;
    }
  }
}
