package dev.tenon.jobs.kafka.sink;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.kafka.format.SessionFormat;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.session.SessionRow;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Turns sessions' rows into records. One that the topic cannot take is deleted, and its session
 * told.
 */
final class EncodeSessionRows extends ProcessFunction<SessionRow, Message> {
  private static final long serialVersionUID = 1L;

  private final TopicOutput output;
  private final String table;
  private final SessionFormat format;

  EncodeSessionRows(TopicOutput output, String table, SessionFormat format) {
    this.output = output;
    this.table = table;
    this.format = format;
  }

  @Override
  public void processElement(SessionRow row, Context context, Collector<Message> out)
      throws IOException {
    if (row.isLoaded()) {
      output.loaded(out);
      return;
    }
    Message message = null;
    try {
      message = output.fitting(format.writeKey(row.key()), null);
      message = output.fitting(message.key(), format.writeRow(row.value()));
    } catch (UserException e) {
      String session = new ObjectMapper().readTree(row.key()).path("session").asText();
      context.output(
          Reject.TAG,
          new Reject(output.refusal(e), table, -1, -1, session, row.key(), row.value()));
    }
    if (message != null) {
      out.collect(message);
    }
  }
}
