package dev.tenon.jobs.kafka.sink;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * A record for a topic. A key without a value deletes.
 *
 * @param written whether it was read from the topic, as opposed to being on its way there
 */
public record Message(byte @Nullable [] key, byte @Nullable [] value, boolean written) {
  public static final TypeInformation<Message> TYPE = new Serializer().typeOf(Message.class);

  /** No record, but word to {@link OutputReadBack} that the table has sent all its rows. */
  static final Message LOADED = new Message(null, null);

  public Message(byte @Nullable [] key, byte @Nullable [] value) {
    this(key, value, false);
  }

  public int size() {
    return (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
  }

  boolean isEmpty() {
    return key == null && value == null;
  }

  /** A key as a value that compares by content: one character for each byte. */
  static String identity(byte @Nullable [] key) {
    return new String(requireNonNull(key), StandardCharsets.ISO_8859_1);
  }

  static byte[] keyOf(String identity) {
    return identity.getBytes(StandardCharsets.ISO_8859_1);
  }

  /** Writes the fields in order. The blocks in a {@link Reconciler}'s state have this layout. */
  public static final class Serializer extends RecordSerializer<Message> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(Message message, DataOutputView target) throws IOException {
      writeOptional(message.key, target);
      writeOptional(message.value, target);
      target.writeBoolean(message.written);
    }

    @Override
    public Message deserialize(DataInputView source) throws IOException {
      return new Message(readOptional(source), readOptional(source), source.readBoolean());
    }
  }
}
