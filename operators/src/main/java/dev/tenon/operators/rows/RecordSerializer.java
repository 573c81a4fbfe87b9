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
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * The base of Tenon's serializers for immutable records, on the network and in state. A subclass
 * has a public constructor without arguments and no settings. Its snapshot holds {@link
 * #version()}, so a change of layout is noticed on restore and never misread.
 */
public abstract class RecordSerializer<T> extends TypeSerializerSingleton<T> {
  private static final long serialVersionUID = 1L;

  /** The version of the layout that {@link #serialize} writes. */
  protected int version() {
    return 1;
  }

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
  public final TypeSerializerSnapshot<T> snapshotConfiguration() {
    return new Snapshot<>(this);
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

  /** The serializer's class and the version of its layout. */
  public static final class Snapshot<T> implements TypeSerializerSnapshot<T> {
    private @Nullable RecordSerializer<T> serializer;
    private int version;

    public Snapshot() {}

    private Snapshot(RecordSerializer<T> serializer) {
      this.serializer = serializer;
      this.version = serializer.version();
    }

    @Override
    public int getCurrentVersion() {
      return 1;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
      out.writeUTF(restoreSerializer().getClass().getName());
      out.writeInt(version);
    }

    @Override
    public void readSnapshot(int readVersion, DataInputView in, ClassLoader loader)
        throws IOException {
      Class<RecordSerializer<T>> type = InstantiationUtil.resolveClassByName(in, loader);
      serializer = InstantiationUtil.instantiate(type);
      version = in.readInt();
      if (version != serializer.version()) {
        throw new IOException(
            "cannot restore %s: the state has layout %d, and this release reads layout %d"
                .formatted(type.getName(), version, serializer.version()));
      }
    }

    @Override
    public TypeSerializer<T> restoreSerializer() {
      return requireNonNull(serializer);
    }

    @Override
    public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(
        TypeSerializerSnapshot<T> old) {
      return old instanceof Snapshot<T> stored && stored.restoreSerializer().equals(serializer)
          ? TypeSerializerSchemaCompatibility.compatibleAsIs()
          : TypeSerializerSchemaCompatibility.incompatible();
    }
  }
}
