package dev.tenon.jobs.file.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.RowCollector;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import java.util.function.Supplier;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads any column, a value at a time, with Parquet's library. */
final class GeneralDecoder implements ColumnDecoder {

  private final Supplier<@Nullable Object> values;
  private final RowWriter row;
  private final RowCollector rows;
  private int count;

  /** Takes the pages of each of the field's leaves. */
  GeneralDecoder(Type field, List<ChunkPages> chunks, long rowCount, @Nullable String createdBy) {
    GroupNode group = GroupNode.around(field);
    MessageType alone = new MessageType("row", field);
    PageReadStore pages = new Pages(alone.getColumns(), chunks, rowCount);
    TableSchema table = TableSchema.of("", List.of(Column.of("value", group.type())));
    row = new RowWriter(table);
    rows = new RowCollector(table);
    if (group.members().get(0).node() instanceof LeafNode leaf
        && !group.members().get(0).repeated()) {
      ColumnReader column =
          new ColumnReadStoreImpl(pages, group.converter(value -> {}), alone, createdBy)
              .getColumnReader(alone.getColumns().get(0));
      values = () -> next(column, leaf);
    } else {
      RecordReader<Object> records =
          new ColumnIOFactory(createdBy)
              .getColumnIO(alone)
              .getRecordReader(pages, new Values(group));
      values =
          () -> {
            Object value = records.read();
            return GroupNode.isNull(value) ? null : value;
          };
    }
  }

  private static @Nullable Object next(ColumnReader column, LeafNode leaf) {
    ColumnDescriptor descriptor = column.getDescriptor();
    Object value =
        column.getCurrentDefinitionLevel() < descriptor.getMaxDefinitionLevel()
            ? null
            : leaf.decode()
                .apply(
                    switch (descriptor.getPrimitiveType().getPrimitiveTypeName()) {
                      case BOOLEAN -> column.getBoolean();
                      case FLOAT -> column.getFloat();
                      case DOUBLE -> column.getDouble();
                      case INT32 -> column.getInteger();
                      case INT64 -> column.getLong();
                      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> column.getBinary();
                    });
    column.consume();
    return value;
  }

  @Override
  public ColumnVector read(int most) {
    for (count = 0; count < most && !rows.isFull(); count++) {
      row.start();
      row.set(0, values.get());
      rows.add(row.finish());
    }
    return rows.take().vector(0);
  }

  @Override
  public int refusedAt() {
    return count;
  }

  private record Pages(List<ColumnDescriptor> leaves, List<ChunkPages> chunks, long rowCount)
      implements PageReadStore {
    @Override
    public PageReader getPageReader(ColumnDescriptor leaf) {
      return new LibraryPages(chunks.get(leaves.indexOf(leaf)));
    }

    @Override
    public long getRowCount() {
      return rowCount;
    }
  }

  /** Has Parquet's library put nested values together. */
  private static final class Values extends RecordMaterializer<Object> {
    private final GroupConverter root;
    private @Nullable Object current;

    Values(GroupNode group) {
      this.root = group.converter(value -> current = value);
    }

    @Override
    public Object getCurrentRecord() {
      return requireNonNull(current);
    }

    @Override
    public GroupConverter getRootConverter() {
      return root;
    }
  }
}
