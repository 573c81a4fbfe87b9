package dev.tenon.operators.bridge;

import dev.tenon.operators.batch.block.KeyBytes;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.ProcessingTimer;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells when a caller's endless changing table has been read up to the present, which its stream
 * does not say. That is when its source reports the end of a backlog, when its watermark reaches
 * the time at which the task started, or when no new key has come for a while: a load brings new
 * keys, and ticks bring known ones.
 *
 * <p>Keys are told apart by the registers of a HyperLogLog sketch, which keep changing while the
 * number of keys grows by even a small fraction.
 */
public final class LoadDetector extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<Change, Change> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(LoadDetector.class);
  private static final long QUIET_MILLIS = 5_000;
  private static final long LONGEST_LOAD_MILLIS = 300_000;
  private static final int REGISTER_BITS = 16;

  private final TableSchema schema;
  private final KeyEncoder keys;

  private transient ProcessingTimer alarm;
  private transient KeyBuffer key;
  private transient byte[] registers;
  private long started;
  private long lastNewKey;
  private boolean inBacklog;
  private boolean inputLoaded;
  private boolean caughtUp;

  LoadDetector(TableSchema schema) {
    this.schema = schema;
    this.keys = KeyEncoder.of(schema, schema.keyPositions());
  }

  public static LiveTable after(LiveStep step, LiveTable table) {
    return new LiveTable(
        table.name(),
        table.schema(),
        step.chain(
            "load",
            table.changes(),
            table.changes().transform("load", Change.TYPE, new LoadDetector(table.schema()))));
  }

  @Override
  public void open() {
    key = new KeyBuffer();
    registers = new byte[1 << REGISTER_BITS];
    started = now();
    lastNewKey = started;
    alarm = new ProcessingTimer(getProcessingTimeService(), this::checkQuiet);
    alarm.setIn(QUIET_MILLIS);
  }

  @Override
  public void processElement(StreamRecord<Change> element) {
    Change change = element.getValue();
    if (change.kind() == Change.Kind.LOADED) {
      inputLoaded = true;
      if (caughtUp) {
        output.collect(element);
      }
      return;
    }
    if (!caughtUp) {
      see(change);
    }
    output.collect(element);
  }

  private void see(Change change) {
    key.clear();
    keys.encode(Rows.wrap(change.row(), schema.width()), key);
    long hash = KeyBytes.hash(key.array(), 0, key.length());
    int register = (int) (hash >>> (Long.SIZE - REGISTER_BITS));
    byte rank = (byte) (Long.numberOfLeadingZeros(hash << REGISTER_BITS) + 1);
    if (rank > registers[register]) {
      registers[register] = rank;
      lastNewKey = now();
    }
  }

  private void checkQuiet() {
    if (caughtUp || inBacklog) {
      return;
    }
    if (now() - lastNewKey >= QUIET_MILLIS) {
      catchUp();
    } else if (now() - started >= LONGEST_LOAD_MILLIS) {
      LOG.warn(
          "{} still gets new keys after five minutes, and counts as loaded now", schema.label());
      catchUp();
    } else {
      alarm.setAt(lastNewKey + QUIET_MILLIS);
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    if (mark.getTimestamp() >= started) {
      catchUp();
    }
    super.processWatermark(mark);
  }

  @Override
  public void processRecordAttributes(RecordAttributes attributes) {
    if (inBacklog && !attributes.isBacklog()) {
      catchUp();
    }
    inBacklog = attributes.isBacklog();
  }

  private void catchUp() {
    if (!caughtUp && inputLoaded) {
      output.collect(new StreamRecord<>(Change.LOADED));
    }
    caughtUp = true;
  }

  private long now() {
    return getProcessingTimeService().getCurrentProcessingTime();
  }
}
