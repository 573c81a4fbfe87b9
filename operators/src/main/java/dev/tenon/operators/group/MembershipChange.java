package dev.tenon.operators.group;

import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * One {@linkplain MemberLayout member} that leaves a key and one that comes, in a single step. The
 * key is a group's, or on the way to {@link MembersOperator} an input row's.
 */
record MembershipChange(EncodedKey key, byte @Nullable [] removed, byte @Nullable [] added) {
  static final TypeInformation<MembershipChange> TYPE =
      new Serializer().typeOf(MembershipChange.class);

  /** Writes a delta's fields in order. */
  public static final class Serializer extends RecordSerializer<MembershipChange> {
    private static final long serialVersionUID = 1L;
    private static final EncodedKey.Serializer KEYS = new EncodedKey.Serializer();

    @Override
    public void serialize(MembershipChange delta, DataOutputView target) throws IOException {
      KEYS.serialize(delta.key, target);
      writeOptional(delta.removed, target);
      writeOptional(delta.added, target);
    }

    @Override
    public MembershipChange deserialize(DataInputView source) throws IOException {
      return new MembershipChange(
          KEYS.deserialize(source), readOptional(source), readOptional(source));
    }
  }
}
