package dev.tenon.operators.session;

import dev.tenon.operators.rows.StateSerializer;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/**
 * One join of a session.
 *
 * @param on the session row's columns that hold the right table's key
 * @param key the columns that identify a session row
 */
record JoinDefinition(String right, List<String> on, List<String> key, JoinKind how) {
  /** Writes a definition's fields in order. */
  public static final class Serializer extends StateSerializer<JoinDefinition> {
    private static final long serialVersionUID = 1L;
    private static final ListSerializer<String> NAMES =
        new ListSerializer<>(StringSerializer.INSTANCE);

    public Serializer() {
      super("session-join", 1);
    }

    @Override
    public void serialize(JoinDefinition join, DataOutputView target) throws IOException {
      StringValue.writeString(join.right, target);
      NAMES.serialize(join.on, target);
      NAMES.serialize(join.key, target);
      target.writeUTF(join.how.name());
    }

    @Override
    public JoinDefinition deserialize(DataInputView source) throws IOException {
      return new JoinDefinition(
          StringValue.readString(source),
          NAMES.deserialize(source),
          NAMES.deserialize(source),
          JoinKind.valueOf(source.readUTF()));
    }
  }
}
