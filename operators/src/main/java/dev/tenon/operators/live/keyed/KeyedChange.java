package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** A change and the key by which it is shuffled. */
public record KeyedChange(EncodedKey key, Change change) {
  static final TypeInformation<KeyedChange> TYPE = new Serializer().typeOf(KeyedChange.class);

  /** Writes the key, then the change. */
  public static final class Serializer extends RecordSerializer<KeyedChange> {
    private static final long serialVersionUID = 1L;
    private static final Change.Serializer CHANGES = new Change.Serializer();

    @Override
    public void serialize(KeyedChange keyed, DataOutputView target) throws IOException {
      EncodedKey.Serializer.write(keyed.key, target);
      CHANGES.serialize(keyed.change, target);
    }

    @Override
    public KeyedChange deserialize(DataInputView source) throws IOException {
      return new KeyedChange(EncodedKey.Serializer.read(source), CHANGES.deserialize(source));
    }
  }
}
