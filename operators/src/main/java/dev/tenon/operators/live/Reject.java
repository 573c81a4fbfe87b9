package dev.tenon.operators.live;

import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.StringValue;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * A record that was set aside.
 *
 * @param table the table that it came from
 * @param partition with {@code offset}, its place in that table's topic; -1 for a computed row
 * @param session the id of the session whose command it was, if it was one
 * @param key the record's key as it was read, if it had one
 * @param value the record's value as it was read, or the decoded row as JSON
 * @param correction what the record would have changed, had it come in time
 */
public record Reject(
    String reason,
    String table,
    int partition,
    long offset,
    @Nullable String session,
    byte @Nullable [] key,
    byte @Nullable [] value,
    @Nullable Correction correction) {
  public static final TypeInformation<Reject> TYPE = new Serializer().typeOf(Reject.class);

  /** The side output on which operators send rejects. */
  public static final OutputTag<Reject> TAG = new OutputTag<>("rejects", TYPE);

  /**
   * A result that a late row has shown to be wrong. Each row is JSON, or null where there is none.
   *
   * @param sent the row that went out
   * @param correct the row that should have
   */
  public record Correction(@Nullable String sent, @Nullable String correct) {}

  public Reject(
      String reason,
      String table,
      int partition,
      long offset,
      @Nullable String session,
      byte @Nullable [] key,
      byte @Nullable [] value) {
    this(reason, table, partition, offset, session, key, value, null);
  }

  public Reject with(Correction found) {
    return new Reject(reason, table, partition, offset, session, key, value, found);
  }

  /** The reject of a decoded row, whose content is the row as JSON. */
  public static Reject of(
      String reason, String table, TableSchema schema, RowData row, int partition, long offset) {
    return new Reject(
        reason,
        table,
        partition,
        partition < 0 ? -1 : offset,
        null,
        null,
        new JsonPrinter(schema).bytes(row));
  }

  /** Likewise for the row of a change. */
  public static Reject of(String reason, String table, TableSchema schema, Change change) {
    return of(
        reason,
        table,
        schema,
        Rows.wrap(change.row(), schema.width()),
        change.partition(),
        change.offset());
  }

  /** Writes a reject's fields in order. */
  public static final class Serializer extends RecordSerializer<Reject> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(Reject reject, DataOutputView target) throws IOException {
      StringValue.writeString(reject.reason, target);
      StringValue.writeString(reject.table, target);
      target.writeInt(reject.partition);
      target.writeLong(reject.offset);
      StringValue.writeString(reject.session, target);
      writeOptional(reject.key, target);
      writeOptional(reject.value, target);
      target.writeBoolean(reject.correction != null);
      if (reject.correction != null) {
        StringValue.writeString(reject.correction.sent, target);
        StringValue.writeString(reject.correction.correct, target);
      }
    }

    @Override
    public Reject deserialize(DataInputView source) throws IOException {
      return new Reject(
          StringValue.readString(source),
          StringValue.readString(source),
          source.readInt(),
          source.readLong(),
          StringValue.readString(source),
          readOptional(source),
          readOptional(source),
          source.readBoolean()
              ? new Correction(StringValue.readString(source), StringValue.readString(source))
              : null);
    }
  }
}
