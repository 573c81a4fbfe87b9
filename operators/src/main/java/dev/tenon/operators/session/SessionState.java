package dev.tenon.operators.session;

import dev.tenon.operators.rows.StateSerializer;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * An open session's deadline and size.
 *
 * @param timer when its one timer fires; a heartbeat moves only {@code expires}
 */
record SessionState(long expires, long timer, int joins, int rows) {
  SessionState expiring(long time) {
    return new SessionState(time, timer, joins, rows);
  }

  SessionState plus(int moreJoins, int moreRows) {
    return new SessionState(expires, timer, joins + moreJoins, rows + moreRows);
  }

  /** Writes a session's fields in order. */
  public static final class Serializer extends StateSerializer<SessionState> {
    private static final long serialVersionUID = 1L;

    public Serializer() {
      super("session", 1);
    }

    @Override
    public void serialize(SessionState session, DataOutputView target) throws IOException {
      target.writeLong(session.expires);
      target.writeLong(session.timer);
      target.writeInt(session.joins);
      target.writeInt(session.rows);
    }

    @Override
    public SessionState deserialize(DataInputView source) throws IOException {
      return new SessionState(
          source.readLong(), source.readLong(), source.readInt(), source.readInt());
    }
  }
}
