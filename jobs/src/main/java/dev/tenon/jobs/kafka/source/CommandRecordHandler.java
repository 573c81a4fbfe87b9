package dev.tenon.jobs.kafka.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.format.SessionFormat;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.session.SessionCommand;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads the topic of session commands, whose records pass the source as rows of their key, value
 * and time.
 */
public final class CommandRecordHandler implements RecordHandler {
  private static final long serialVersionUID = 1L;
  private static final TableSchema RECORDS =
      TableSchema.of(
          "commands",
          List.of(
              Column.of("key", new VarBinaryType(VarBinaryType.MAX_LENGTH)),
              Column.of("value", new VarBinaryType(VarBinaryType.MAX_LENGTH)),
              Column.of("sent", new BigIntType())));

  private transient @Nullable RowWriter writer;

  @Override
  public TableSchema schema() {
    return RECORDS;
  }

  @Override
  public @Nullable TimestampData take(
      ConsumerRecord<byte[], byte[]> record,
      int history,
      boolean firstLoad,
      @Nullable TimestampData newest,
      ChangeBlock changes) {
    if (writer == null) {
      writer = new RowWriter(RECORDS);
    }
    writer.start();
    writer.set(0, record.key());
    writer.set(1, record.value());
    writer.set(
        2, firstLoad && record.timestamp() >= 0 ? record.timestamp() : SessionCommand.JUST_NOW);
    changes.add(Change.Kind.PUT, writer.finish(), record, history);
    return null;
  }

  /** Turns the source's rows into commands, and its watermarks into word of its progress. */
  public static SingleOutputStreamOperator<SessionCommand> commands(
      LiveStep step, LiveTable records, SessionFormat format) {
    return step.chain(
        "decode",
        records.changes(),
        records.changes().transform("decode", SessionCommand.TYPE, new Decode(step, format)));
  }

  private static final class Decode extends AbstractStreamOperator<SessionCommand>
      implements OneInputStreamOperator<Change, SessionCommand> {
    private static final long serialVersionUID = 1L;

    private final LiveStep step;
    private final SessionFormat format;

    Decode(LiveStep step, SessionFormat format) {
      this.step = step;
      this.format = format;
    }

    @Override
    public void processElement(StreamRecord<Change> element) {
      Change record = element.getValue();
      if (record.kind() == Change.Kind.LOADED || !step.takes(record)) {
        return;
      }
      BinaryRowData row = Rows.wrap(record.row(), RECORDS.width());
      byte[] key = row.isNullAt(0) ? null : row.getBinary(0);
      byte[] value = row.isNullAt(1) ? null : row.getBinary(1);
      String session = key == null ? null : new String(key, UTF_8);
      SessionCommand command;
      try {
        if (session != null && !Arrays.equals(key, session.getBytes(UTF_8))) {
          throw new UserException("the session's id is not UTF-8 text");
        }
        command =
            SessionCommand.of(
                    session,
                    value == null ? null : format.readCommand(value),
                    record.partition(),
                    record.offset())
                .sentAt(row.getLong(2));
      } catch (UserException e) {
        output.collect(
            Reject.TAG,
            new StreamRecord<>(
                new Reject(
                    e.getMessage(),
                    step.name(),
                    record.partition(),
                    record.offset(),
                    session,
                    key,
                    value)));
        return;
      }
      output.collect(new StreamRecord<>(command));
    }

    /** A job that is drained has not read to the end of time, and must not expire every session. */
    @Override
    public void processWatermark(Watermark readUpTo) {
      if (readUpTo.getTimestamp() != Long.MAX_VALUE) {
        output.collect(new StreamRecord<>(SessionCommand.progress(readUpTo.getTimestamp())));
      }
    }
  }
}
