package dev.tenon.operators.rows;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The base of Tenon's serializers for immutable records. A subclass has a public constructor
 * without arguments and no settings. Records that are kept in state need a {@link StateSerializer}.
 */
public abstract class RecordSerializer<T> extends TypeSerializerSingleton<T> {
  private static final long serialVersionUID = 1L;

  @Override
  public final boolean isImmutableType() {
    return true;
  }

  @Override
  @SuppressWarnings("NullAway") // Flink's contract: null where there is no empty record
  public final T createInstance() {
    return null;
  }

  @Override
  public final T copy(T from) {
    return from;
  }

  @Override
  public final T copy(T from, T reuse) {
    return from;
  }

  @Override
  public final void copy(DataInputView source, DataOutputView target) throws IOException {
    serialize(deserialize(source), target);
  }

  @Override
  public final int getLength() {
    return -1;
  }

  @Override
  public final T deserialize(T reuse, DataInputView source) throws IOException {
    return deserialize(source);
  }

  @Override
  public TypeSerializerSnapshot<T> snapshotConfiguration() {
    throw new UnsupportedOperationException(
        getClass().getName() + " is no StateSerializer, so its records cannot be kept in state");
  }

  /** The stream type of records written by this serializer. */
  public final TypeInformation<T> typeOf(Class<T> recordClass) {
    return new RecordTypeInfo<>(recordClass, this);
  }

  protected static void writeBytes(byte[] bytes, DataOutputView target) throws IOException {
    target.writeInt(bytes.length);
    target.write(bytes);
  }

  protected static byte[] readBytes(DataInputView source) throws IOException {
    byte[] bytes = new byte[source.readInt()];
    source.readFully(bytes);
    return bytes;
  }

  protected static void writeOptional(byte @Nullable [] bytes, DataOutputView target)
      throws IOException {
    target.writeBoolean(bytes != null);
    if (bytes != null) {
      writeBytes(bytes, target);
    }
  }

  protected static byte @Nullable [] readOptional(DataInputView source) throws IOException {
    return source.readBoolean() ? readBytes(source) : null;
  }

  /**
   * What state says of its serializer: the id, and the version of the layout. Flink finds this
   * class by its name, so it must not move.
   */
  public static final class Snapshot<T> implements TypeSerializerSnapshot<T> {
    /** The first version named serializers by their classes. */
    private static final int BY_ID = 2;

    private @Nullable StateSerializer<T> serializer;
    private int layout;

    public Snapshot() {}

    Snapshot(StateSerializer<T> serializer, int layout) {
      this.serializer = serializer;
      this.layout = layout;
    }

    @Override
    public int getCurrentVersion() {
      return BY_ID;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
      out.writeUTF(requireNonNull(serializer).id());
      out.writeInt(layout);
    }

    @Override
    public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
      String name = in.readUTF();
      serializer =
          StateSerializer.find(version < BY_ID ? StateSerializer.idOfClass(name) : name, loader);
      layout = in.readInt();
      if (layout > serializer.layout()) {
        throw new IOException(
            "cannot restore %s: a newer release stored it in layout %d, and this one reads up to %d"
                .formatted(serializer.id(), layout, serializer.layout()));
      }
    }

    @Override
    public TypeSerializer<T> restoreSerializer() {
      return requireNonNull(serializer).reading(layout);
    }

    @Override
    public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(
        TypeSerializerSnapshot<T> old) {
      if (!(old instanceof Snapshot<T> stored)
          || !requireNonNull(serializer).equals(stored.serializer)) {
        return TypeSerializerSchemaCompatibility.incompatible();
      }
      return stored.layout == layout
          ? TypeSerializerSchemaCompatibility.compatibleAsIs()
          : TypeSerializerSchemaCompatibility.compatibleAfterMigration();
    }
  }
}
