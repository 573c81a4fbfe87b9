package dev.tenon.jobs.kafka.source;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** The stored form of a part of the source's state. Another layout is never misread. */
abstract class StateFormat<T> implements SimpleVersionedSerializer<T> {
  abstract void write(T value, DataOutput out) throws IOException;

  abstract T read(int layout, DataInput in) throws IOException;

  @Override
  public int getVersion() {
    return 2;
  }

  @Override
  public final byte[] serialize(T value) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(64);
    write(value, out);
    return out.getCopyOfBuffer();
  }

  @Override
  public final T deserialize(int version, byte[] bytes) throws IOException {
    if (version < 1 || version > getVersion()) {
      throw new IOException(
          "cannot restore a topic's offsets: the state has layout %d, and this release reads layouts up to %d"
              .formatted(version, getVersion()));
    }
    return read(version, new DataInputDeserializer(bytes));
  }
}
