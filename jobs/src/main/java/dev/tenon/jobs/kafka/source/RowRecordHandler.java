package dev.tenon.jobs.kafka.source;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.TimeWindow;
import dev.tenon.jobs.kafka.format.KeyForm;
import dev.tenon.jobs.kafka.format.RecordDecoder;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.values.ValueReader;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns a table's records into changes, and applies the rules that go by a row's time: {@code
 * max-ahead}, {@code time-range}, and the time of a delete.
 */
public final class RowRecordHandler implements RecordHandler {
  private static final long serialVersionUID = 1L;

  private final TableSchema schema;
  private final RecordDecoder decoder;
  private final @Nullable Duration maxAhead;
  private final @Nullable TimeWindow range;
  private final @Nullable TimeWindow upToRangeEnd;
  private final int timeField;
  private final @Nullable ValueReader time;
  private transient @Nullable RowWriter writer;

  private RowRecordHandler(
      TableSchema schema,
      RecordDecoder decoder,
      @Nullable Duration maxAhead,
      @Nullable TimeWindow range,
      @Nullable TimeWindow upToRangeEnd) {
    this.upToRangeEnd = upToRangeEnd;
    this.schema = schema;
    this.decoder = decoder;
    this.maxAhead = maxAhead;
    this.range = range;
    this.timeField =
        schema.time() == null ? -1 : schema.position(schema.time(), "take the time from");
    this.time = timeField < 0 ? null : new ValueReader(schema, timeField);
  }

  /** For a table of a pipeline. One that ends has no clock to be ahead of. */
  public static RowRecordHandler of(String name, KafkaTable table, LiveSettings settings) {
    TableSchema schema = RecordFormats.schema(name, table);
    if (schema.time() != null) {
      Column column = schema.column(schema.position(schema.time(), "take the time from"));
      if (!column
          .type()
          .isAnyOf(
              LogicalTypeRoot.DATE,
              LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE,
              LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)) {
        throw new UserException(
                "cannot take the time of %s from %s, which is %s"
                    .formatted(name, UserException.quote(column.name()), column.typeName()))
            .hint("a topic's time is a TIMESTAMP, TIMESTAMP_LTZ or DATE column");
      }
    }
    SourceFilter.TimeRange range = table.filter().timeRange();
    SourceFilter.TimeRange upToEnd =
        range == null ? null : new SourceFilter.TimeRange(null, range.last());
    return new RowRecordHandler(
        schema,
        RecordFormats.decoder(table, schema, settings.schemaRegistry()),
        table.filter().asOf() == null ? settings.maxAhead() : null,
        TimeWindow.of(schema, new SourceFilter(range, null, null), table.zone()),
        TimeWindow.of(schema, new SourceFilter(upToEnd, null, null), table.zone()));
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public @Nullable TimestampData take(
      ConsumerRecord<byte[], byte[]> record,
      int history,
      boolean firstLoad,
      @Nullable TimestampData newest,
      ChangeBlock changes)
      throws IOException {
    RecordDecoder.RecordRows rows = decoder.read(record.key(), record.value());
    BinaryRowData put = rows.put();
    TimestampData at = put == null ? null : timeOf(put);
    boolean isNewest = at != null && (newest == null || at.compareTo(newest) > 0);
    if (isNewest) {
      refuseIfAhead(requireNonNull(at));
    }
    TimestampData reached = isNewest ? at : newest;
    if (rows.deleted() != null) {
      changes.add(
          Change.Kind.DELETE,
          time == null ? rows.deleted() : keyAt(rows.deleted(), newest),
          record,
          history);
    }
    if (put == null) {
      return reached;
    }
    if (time == null || range == null || range.holds(put)) {
      changes.add(Change.Kind.PUT, put, record, history);
    } else if (!schema.key().isEmpty() && at != null && !requireNonNull(upToRangeEnd).holds(put)) {
      // Only a row after the range deletes: one before it is older than any that its key can have.
      changes.add(Change.Kind.DELETE, keyAt(put, reached), record, history);
    }
    return reached;
  }

  public PutRules rules() {
    String column = schema.time();
    return schema.key().isEmpty()
        ? new PutRules(null, null)
        : new PutRules(
            decoder.completion().orElse(null),
            column == null || schema.key().contains(column)
                ? null
                : UpsertRule.newest(schema, column));
  }

  @Override
  public KeyForm keyForm() {
    return decoder.keyForm();
  }

  @Override
  public void expect(KeyForm known) {
    decoder.expect(known);
  }

  private @Nullable TimestampData timeOf(BinaryRowData row) {
    Object value = time == null ? null : time.read(row);
    return value == null ? null : Times.timestamp(value, schema.column(timeField).type());
  }

  private void refuseIfAhead(TimestampData at) {
    if (maxAhead != null
        && at.getMillisecond() - System.currentTimeMillis() > maxAhead.toMillis()) {
      throw new UserException(
          "its time %s is more than max-ahead (%s) past the wall clock"
              .formatted(at, Durations.print(maxAhead)));
    }
  }

  /** A row with only the key of another, and a time unless that is part of the key. */
  private BinaryRowData keyAt(BinaryRowData source, @Nullable TimestampData at) {
    if (writer == null) {
      writer = new RowWriter(schema);
    }

    writer.start();
    for (int field = 0; field < schema.width(); field++) {
      if (schema.key().contains(schema.column(field).name())) {
        writer.copy(field, source, field);
      } else if (field == timeField && at != null) {
        writer.set(field, Times.exactly(at, schema.column(field).type()));
      }
    }
    return writer.finish();
  }
}
