package dev.tenon.operators.concat;

import dev.tenon.operators.live.ByColumns;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Drops the repeats of a log. Every distinct row stays in state as a key, as in SQL's UNION. */
final class LiveDistinct {
  private LiveDistinct() {}

  /** Compares the first columns of each row. */
  static DataStream<Change> of(
      LiveStep step, TableSchema schema, int columns, DataStream<Change> rows) {
    return step.chain(
        "distinct",
        rows,
        step.chain("keys", rows, rows.transform("keys", Change.TYPE, new BeforeShuffle(step)))
            .keyBy(new ByColumns(schema, IntStream.range(0, columns).toArray()), Types.STRING)
            .transform("distinct", Change.TYPE, new FirstOfKey()));
  }

  private static final class BeforeShuffle extends SignalOperator<Change>
      implements OneInputStreamOperator<Change, Change> {
    private static final long serialVersionUID = 1L;

    private final LiveStep step;

    BeforeShuffle(LiveStep step) {
      this.step = step;
    }

    @Override
    public void processElement(StreamRecord<Change> element) {
      Change change = element.getValue();
      if (change.kind() == Change.Kind.LOADED) {
        signalLoaded();
      } else if (step.takes(change)) {
        output.collect(new StreamRecord<>(Change.put(change.row())));
      }
    }
  }

  private static final class FirstOfKey extends SignalOperator<Change>
      implements OneInputStreamOperator<Change, Change> {
    private static final long serialVersionUID = 1L;

    private transient ValueState<Boolean> seen;

    @Override
    public void open() {
      seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.BOOLEAN));
    }

    @Override
    public void processElement(StreamRecord<Change> element) throws IOException {
      if (seen.value() == null) {
        seen.update(true);
        output.collect(element);
      }
    }

    @Override
    protected void onLoaded(int input) {
      output.collect(new StreamRecord<>(Change.LOADED));
    }
  }
}
