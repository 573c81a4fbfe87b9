package dev.tenon.operators.live.keyed;

import dev.tenon.operators.rows.StateSerializer;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * An encoded key. Its hash decides the key group and the page of a row, so it is a stored format.
 */
public final class EncodedKey {
  public static final TypeInformation<EncodedKey> TYPE = new Serializer().typeOf(EncodedKey.class);

  private final byte[] bytes;
  private final long fingerprint;

  public EncodedKey(byte[] bytes) {
    long fnv = 0xcbf29ce484222325L;
    for (byte b : bytes) {
      fnv = (fnv ^ (b & 0xff)) * 0x100000001b3L;
    }
    this.bytes = bytes;
    this.fingerprint = fnv;
  }

  /** A row's key, nulls included. The buffer is scratch space. */
  public static EncodedKey of(KeyEncoder encoder, RowData row, KeyBuffer buffer) {
    buffer.clear();
    encoder.encode(row, buffer);
    return new EncodedKey(buffer.toBytes());
  }

  public byte[] bytes() {
    return bytes;
  }

  /** A hash wide enough to tell apart the few keys that one row visits in quick succession. */
  public long fingerprint() {
    return fingerprint;
  }

  @Override
  public int hashCode() {
    long mixed = (fingerprint ^ (fingerprint >>> 32)) * 0x9e3779b97f4a7c15L;
    return (int) (mixed >>> 32);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EncodedKey key
        && fingerprint == key.fingerprint
        && Arrays.equals(bytes, key.bytes);
  }

  /** Writes a key's length and bytes. */
  public static final class Serializer extends StateSerializer<EncodedKey> {
    private static final long serialVersionUID = 1L;

    public Serializer() {
      super("view-key", 1);
    }

    public static void write(EncodedKey key, DataOutputView target) throws IOException {
      writeBytes(key.bytes, target);
    }

    public static EncodedKey read(DataInputView source) throws IOException {
      return new EncodedKey(readBytes(source));
    }

    @Override
    public void serialize(EncodedKey key, DataOutputView target) throws IOException {
      write(key, target);
    }

    @Override
    public EncodedKey deserialize(DataInputView source) throws IOException {
      return read(source);
    }
  }
}
