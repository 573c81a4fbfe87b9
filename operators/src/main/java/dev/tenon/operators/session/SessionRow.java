package dev.tenon.operators.session;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * A change to one row of a session's join, in UTF-8 JSON.
 *
 * @param key as in {@code {"session":"s1","join":"ticket","key":{"id":1}}}
 * @param value the joined row, or null for a delete
 */
public record SessionRow(byte[] key, byte @Nullable [] value) {
  public static final TypeInformation<SessionRow> TYPE = new Serializer().typeOf(SessionRow.class);

  /** No row, but {@link Change#LOADED}. */
  static final SessionRow LOADED = new SessionRow(new byte[0], null);

  public boolean isLoaded() {
    return key.length == 0;
  }

  /** Writes the key, then the value if there is one. */
  public static final class Serializer extends RecordSerializer<SessionRow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(SessionRow row, DataOutputView target) throws IOException {
      writeBytes(row.key, target);
      target.writeBoolean(row.value != null);
      if (row.value != null) {
        writeBytes(row.value, target);
      }
    }

    @Override
    public SessionRow deserialize(DataInputView source) throws IOException {
      return new SessionRow(readBytes(source), source.readBoolean() ? readBytes(source) : null);
    }
  }
}
