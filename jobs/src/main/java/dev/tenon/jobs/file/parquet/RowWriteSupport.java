package dev.tenon.jobs.file.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.values.Family;
import dev.tenon.schemas.values.ValueReader;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Hands a table's rows to Parquet's writer. */
final class RowWriteSupport extends WriteSupport<RowData> {
  private final TableSchema table;
  private final List<WrittenField> fields;
  private final List<Function<RowData, @Nullable Object>> values;
  private @Nullable RecordConsumer consumer;
  private long rows;

  RowWriteSupport(TableSchema table) {
    this.table = table;
    this.fields = table.columns().stream().map(WrittenField::of).toList();
    this.values = IntStream.range(0, table.width()).mapToObj(this::values).toList();
  }

  private Function<RowData, @Nullable Object> values(int position) {
    Column column = table.column(position);
    ValueReader reader = new ValueReader(table, position);
    if (column.type() instanceof VarCharType && Family.of(column) == Family.CLOCK) {
      return row ->
          TextParser.isNullMarker(Objects.toString(reader.stored(row), ""))
              ? null
              : reader.stored(row);
    }
    return column.is(TextForm.Kind.JSON) ? reader::stored : reader::read;
  }

  MessageType schema() {
    return new MessageType("row", fields.stream().map(WrittenField::type).toList());
  }

  @Override
  public WriteContext init(ParquetConfiguration configuration) {
    return new WriteContext(schema(), Map.of());
  }

  @Override
  @SuppressWarnings("deprecation") // Still abstract, though never called.
  public WriteContext init(Configuration configuration) {
    return new WriteContext(schema(), Map.of());
  }

  @Override
  public void prepareForWrite(RecordConsumer next) {
    consumer = next;
  }

  @Override
  public void write(RowData row) {
    RecordConsumer out = requireNonNull(consumer);
    out.startMessage();
    for (int i = 0; i < fields.size(); i++) {
      Object value = values.get(i).apply(row);
      try {
        fields.get(i).write(out, i, value);
      } catch (UserException e) {
        throw new UserException(
            "cannot write Parquet: " + table.column(i).blame(e).getMessage(), e);
      }
    }
    out.endMessage();
    rows++;
  }

  @Override
  public FinalizedWriteContext finalizeWrite() {
    return new FinalizedWriteContext(PandasMetadata.of(table, rows));
  }
}
