package dev.tenon.operators.session;

import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/**
 * A record of the command topic, or word of how far that topic has been read.
 *
 * @param session the record's key; null if it has none, which makes it a reject
 * @param json the command as UTF-8 JSON; null if the record has no value
 * @param sent for a command that is carried out again, when it was sent; otherwise {@link
 *     #JUST_NOW}
 * @param readUpTo {@link #NOT_PROGRESS} for a command; otherwise see {@link #progress}
 */
public record SessionCommand(
    @Nullable String session,
    byte @Nullable [] json,
    int partition,
    long offset,
    long sent,
    long readUpTo) {
  public static final TypeInformation<SessionCommand> TYPE =
      new Serializer().typeOf(SessionCommand.class);
  public static final long JUST_NOW = Long.MAX_VALUE;
  public static final long NOT_PROGRESS = Long.MIN_VALUE;

  public static SessionCommand of(
      @Nullable String session, byte @Nullable [] json, int partition, long offset) {
    return new SessionCommand(session, json, partition, offset, JUST_NOW, NOT_PROGRESS);
  }

  public SessionCommand sentAt(long epochMillis) {
    return new SessionCommand(session, json, partition, offset, epochMillis, readUpTo);
  }

  /**
   * Says that this subtask has sent every command that its partitions held at this wall-clock time.
   * Sessions expire by this time alone, so none does while its heartbeats wait in the topic. Every
   * subtask sends it about once a second, also one without partitions.
   */
  public static SessionCommand progress(long epochMillis) {
    return new SessionCommand(null, null, -1, -1, JUST_NOW, epochMillis);
  }

  Reject reject(String table, String reason) {
    byte[] key = session == null ? null : session.getBytes(StandardCharsets.UTF_8);
    return new Reject(reason, table, partition, offset, session, key, json);
  }

  /** Writes a command's fields in order. */
  public static final class Serializer extends RecordSerializer<SessionCommand> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(SessionCommand command, DataOutputView target) throws IOException {
      StringValue.writeString(command.session, target);
      target.writeBoolean(command.json != null);
      if (command.json != null) {
        writeBytes(command.json, target);
      }
      target.writeInt(command.partition);
      target.writeLong(command.offset);
      target.writeLong(command.sent);
      target.writeLong(command.readUpTo);
    }

    @Override
    public SessionCommand deserialize(DataInputView source) throws IOException {
      return new SessionCommand(
          StringValue.readString(source),
          source.readBoolean() ? readBytes(source) : null,
          source.readInt(),
          source.readLong(),
          source.readLong(),
          source.readLong());
    }
  }
}
