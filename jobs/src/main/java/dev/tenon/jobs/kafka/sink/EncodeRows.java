package dev.tenon.jobs.kafka.sink;

import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.RowView;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.Collector;

/**
 * Turns changes into records. A row that the format or the topic cannot take is a reject, and its
 * key is deleted, so that an older version does not stand in for it.
 */
final class EncodeRows extends ProcessFunction<Change, Message> {
  private static final long serialVersionUID = 1L;

  private final TopicOutput output;
  private final LiveStep step;
  private final String table;
  private final TableSchema schema;
  private final RecordEncoder encoder;

  private transient RowView view;

  EncodeRows(TopicOutput output, String table, TableSchema schema, RecordEncoder encoder) {
    this.output = output;
    this.step = output.step();
    this.table = table;
    this.schema = schema;
    this.encoder = encoder;
  }

  @Override
  public void open(OpenContext context) {

    view = new RowView(schema.width());
  }

  @Override
  public void processElement(Change change, Context context, Collector<Message> out)
      throws IOException {
    if (change.kind() == Change.Kind.LOADED) {
      output.loaded(out);
      return;
    }
    if (!step.takes(change)) {
      return;
    }
    BinaryRowData row = view.of(change.row());
    Message message = null;
    try {
      message = output.fitting(encoder.key(row), null);
      if (change.kind() == Change.Kind.PUT) {
        message = output.fitting(message.key(), encoder.value(row));
      }
    } catch (UserException e) {

      context.output(Reject.TAG, Reject.of(output.refusal(e), table, schema, change));
    }
    if (message != null && !message.isEmpty()) {
      out.collect(message);
    }
  }
}
