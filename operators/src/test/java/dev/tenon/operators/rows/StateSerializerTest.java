package dev.tenon.operators.rows;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateSerializerTest {
  /** Layout 1 held an int. */
  public static final class Narrow extends StateSerializer<Long> {
    private static final long serialVersionUID = 1L;

    public Narrow() {
      super("test-total", 1);
    }

    @Override
    public void serialize(Long total, DataOutputView target) throws IOException {
      target.writeInt(total.intValue());
    }

    @Override
    public Long deserialize(DataInputView source) throws IOException {
      return (long) source.readInt();
    }
  }

  /** The same id in another class, with layout 2. */
  public static final class Wide extends StateSerializer<Long> {
    private static final long serialVersionUID = 1L;

    public Wide() {
      super("test-total", 2);
    }

    @Override
    public void serialize(Long total, DataOutputView target) throws IOException {
      target.writeLong(total);
    }

    @Override
    public Long deserialize(DataInputView source) throws IOException {
      return source.readLong();
    }

    @Override
    protected Long deserializeOld(int layout, DataInputView source) throws IOException {
      return (long) source.readInt();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stateOpensAfterItsSerializerMovesAndChangesItsLayout(boolean rocksDb) throws Exception {
    OperatorSubtaskState stored = null;
    List<Long> totals = new ArrayList<>();
    for (StateSerializer<Long> serializer : List.of(new Narrow(), new Wide(), new Wide())) {
      try (KeyedOneInputStreamOperatorTestHarness<String, Long, Long> harness =
          new KeyedOneInputStreamOperatorTestHarness<>(
              new Adding(serializer), amount -> "key", Types.STRING)) {
        harness.setStateBackend(
            rocksDb ? new EmbeddedRocksDBStateBackend() : new HashMapStateBackend());
        harness.initializeState(stored);
        harness.open();
        harness.processElement(2_000_000_000L, 0);
        totals.addAll(harness.extractOutputValues());
        stored = harness.snapshot(totals.size(), 0);
      }
    }
    assertThat(totals).containsExactly(2_000_000_000L, 4_000_000_000L, 6_000_000_000L);
  }

  @Test
  void aLayoutFromANewerReleaseIsRefused() throws IOException {
    DataOutputSerializer stored = new DataOutputSerializer(32);
    stored.writeUTF("change");
    stored.writeInt(99);
    assertThatThrownBy(
            () ->
                new RecordSerializer.Snapshot<>()
                    .readSnapshot(
                        2,
                        new DataInputDeserializer(stored.getCopyOfBuffer()),
                        getClass().getClassLoader()))
        .hasMessageContaining("a newer release stored it in layout 99");
  }

  private static final class Adding extends AbstractStreamOperator<Long>
      implements OneInputStreamOperator<Long, Long> {
    private static final long serialVersionUID = 1L;

    private final ValueStateDescriptor<Long> descriptor;

    Adding(StateSerializer<Long> serializer) {
      descriptor = new ValueStateDescriptor<>("total", serializer);
    }

    @Override
    public void processElement(StreamRecord<Long> amount) throws Exception {
      ValueState<Long> total = getRuntimeContext().getState(descriptor);
      total.update(requireNonNullElse(total.value(), 0L) + amount.getValue());
      output.collect(new StreamRecord<>(total.value()));
    }
  }
}
