package dev.tenon.jobs.file.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.RowWriter;
import java.util.function.UnaryOperator;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Walks one column of one row group. */
interface ColumnCursor {
  /** Sets the column's next value in a row. */
  void next(RowWriter row);

  /** A cursor that writes to the field at {@code position}. */
  static ColumnCursor open(
      Type column, int position, PageReadStore pages, @Nullable String writer) {
    MessageType alone = new MessageType("row", column);
    Group group = Group.around(column);
    if (group.members().get(0).node() instanceof Leaf leaf && !group.members().get(0).repeated()) {
      ColumnReader values =
          new ColumnReadStoreImpl(pages, group.converter(value -> {}), alone, writer)
              .getColumnReader(alone.getColumns().get(0));
      int present = values.getDescriptor().getMaxDefinitionLevel();
      ColumnCursor copy = copy(values, leaf, position);
      return row -> {
        if (values.getCurrentDefinitionLevel() == present) {
          copy.next(row);
        }
        values.consume();
      };
    }
    RecordReader<Object> values =
        new ColumnIOFactory(writer).getColumnIO(alone).getRecordReader(pages, new Values(group));
    return row -> {
      Object value = values.read();
      row.set(position, Group.isNull(value) ? null : value);
    };
  }

  private static ColumnCursor copy(ColumnReader values, Leaf leaf, int position) {
    UnaryOperator<Object> decode = leaf.decode();
    return switch (values.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> row -> row.set(position, values.getBoolean());
      case FLOAT -> row -> row.set(position, values.getFloat());
      case DOUBLE -> row -> row.setDouble(position, values.getDouble());
      case INT32 -> row -> row.set(position, decode.apply(values.getInteger()));
      case INT64 ->
          leaf.type() instanceof BigIntType
              ? row -> row.setLong(position, values.getLong())
              : row -> row.set(position, decode.apply(values.getLong()));
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
          row -> row.set(position, decode.apply(values.getBinary()));
    };
  }

  /** Has Parquet's library put nested values together. */
  final class Values extends RecordMaterializer<Object> {
    private final GroupConverter root;
    private @Nullable Object current;

    Values(Group group) {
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
