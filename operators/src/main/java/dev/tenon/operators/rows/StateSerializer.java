package dev.tenon.operators.rows;

import java.io.IOException;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * A serializer of records that are kept in state. State names it by an id that never changes, so
 * its class may move. Each is listed as a service of this type.
 *
 * <p>To change a layout, raise its version and read the old one in {@link #deserializeOld}. Flink
 * then rewrites the state as it restores it, which it cannot do for keys.
 */
public abstract class StateSerializer<T> extends RecordSerializer<T> {
  private static final long serialVersionUID = 1L;

  /** Release 0.1.0 stored these names in place of ids. */
  private static final Map<String, String> IDS_BY_CLASS =
      Map.of(
          "dev.tenon.jobs.kafka.sink.WriterState$Serializer",
          "topic-writer",
          "dev.tenon.operators.timeline.Shard$PageSerializer",
          "timeline-page",
          "dev.tenon.operators.session.JoinDefinition$Serializer",
          "session-join",
          "dev.tenon.operators.session.Session$Serializer",
          "session",
          "dev.tenon.operators.view.ResolveOperator$Waiting$Serializer",
          "view-waiting-row",
          "dev.tenon.operators.view.Bucket$Serializer",
          "view-bucket",
          "dev.tenon.operators.view.Key$Serializer",
          "view-key",
          "dev.tenon.operators.view.RouteOperator$Address$Serializer",
          "view-address",
          "dev.tenon.operators.live.Change$Serializer",
          "change");

  private final String id;
  private final int layout;

  /** Takes the version of the layout that {@link #serialize} writes, counted from 1. */
  protected StateSerializer(String id, int layout) {
    this.id = id;
    this.layout = layout;
  }

  /** Reads a record that was written in an earlier layout. */
  protected T deserializeOld(int oldLayout, DataInputView source) throws IOException {
    throw new IOException("cannot restore %s from layout %d".formatted(id, oldLayout));
  }

  @Override
  public final TypeSerializerSnapshot<T> snapshotConfiguration() {
    return new Snapshot<>(this, layout);
  }

  String id() {
    return id;
  }

  int layout() {
    return layout;
  }

  RecordSerializer<T> reading(int storedLayout) {
    return storedLayout == layout ? this : new OldLayout<>(this, storedLayout);
  }

  static String idOfClass(String name) {
    return IDS_BY_CLASS.getOrDefault(name, name);
  }

  @SuppressWarnings("unchecked") // The id stands for the type.
  static <T> StateSerializer<T> find(String id, ClassLoader loader) throws IOException {
    for (StateSerializer<?> serializer : ServiceLoader.load(StateSerializer.class, loader)) {
      if (serializer.id.equals(id)) {
        return (StateSerializer<T>) serializer;
      }
    }
    throw new IOException(
        "cannot restore %s: no service of %s has that id"
            .formatted(id, StateSerializer.class.getName()));
  }

  private static final class OldLayout<T> extends RecordSerializer<T> {
    private static final long serialVersionUID = 1L;

    private final StateSerializer<T> current;
    private final int layout;

    OldLayout(StateSerializer<T> current, int layout) {
      this.current = current;
      this.layout = layout;
    }

    @Override
    public void serialize(T record, DataOutputView target) throws IOException {
      throw new IOException(
          "cannot store %s in layout %d, which is only read".formatted(current.id, layout));
    }

    @Override
    public T deserialize(DataInputView source) throws IOException {
      return current.deserializeOld(layout, source);
    }

    @Override
    public TypeSerializerSnapshot<T> snapshotConfiguration() {
      return new Snapshot<>(current, layout);
    }
  }
}
