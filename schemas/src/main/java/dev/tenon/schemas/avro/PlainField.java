package dev.tenon.schemas.avro;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.values.RowTarget;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * A field of a common type that its column has too, alone or in a union with null. Its values pass
 * between records and rows with no object made for them.
 *
 * @param member the type's place in the union, or -1 without one
 * @param unit of a timestamp
 */
record PlainField(LogicalTypeRoot root, int member, EpochUnit unit) {
  private static final Set<LogicalTypeRoot> ROOTS =
      EnumSet.of(
          LogicalTypeRoot.BOOLEAN,
          LogicalTypeRoot.INTEGER,
          LogicalTypeRoot.BIGINT,
          LogicalTypeRoot.DOUBLE);

  /** Null for any other field. */
  static @Nullable PlainField of(Schema field, Column column) {
    List<Schema> members = AvroTypes.members(field);
    if (members.size() != 1 || (field.isUnion() && field.getTypes().size() != 2)) {
      return null;
    }
    Schema value = members.get(0);
    LogicalType type = column.type();
    LogicalType carried = AvroTypes.of(value);
    int member = field.isUnion() ? field.getTypes().indexOf(value) : -1;
    if (column.text() != null) {
      return null;
    }
    if (type.is(LogicalTypeFamily.TIMESTAMP) && carried.is(LogicalTypeFamily.TIMESTAMP)) {
      return LogicalTypeChecks.getPrecision(type) == LogicalTypeChecks.getPrecision(carried)
          ? new PlainField(type.getTypeRoot(), member, EpochUnit.of(type))
          : null;
    }
    boolean plain = ROOTS.contains(type.getTypeRoot()) || value.getType() == Schema.Type.STRING;
    return plain && carried.equals(type.copy(false))
        ? new PlainField(type.getTypeRoot(), member, EpochUnit.MILLIS)
        : null;
  }

  /** Returns false for a null. */
  boolean read(AvroInput input, RowTarget row, int field) throws IOException {
    if (member >= 0 && input.choice(2) != member) {
      return false;
    }
    switch (root) {
      case BOOLEAN -> row.setBoolean(field, input.decoder.readBoolean());
      case INTEGER -> row.setInt(field, input.decoder.readInt());
      case BIGINT -> row.setLong(field, input.decoder.readLong());
      case DOUBLE -> row.setDouble(field, input.decoder.readDouble());
      case VARCHAR -> input.string(row, field);
      default -> {
        TimestampData time = unit.time(input.decoder.readLong());
        row.setTimestamp(field, time.getMillisecond(), time.getNanoOfMillisecond());
      }
    }
    return true;
  }

  /** Writes a value that is not null. */
  void write(RowData row, int field, Encoder output) throws IOException {
    if (member >= 0) {
      output.writeIndex(member);
    }
    switch (root) {
      case BOOLEAN -> output.writeBoolean(row.getBoolean(field));
      case INTEGER -> output.writeInt(row.getInt(field));
      case BIGINT -> output.writeLong(row.getLong(field));
      case DOUBLE -> output.writeDouble(row.getDouble(field));
      case VARCHAR -> {
        Utf8View text = new Utf8View(row, field);
        output.writeBytes(text.array(), text.offset(), text.length());
      }
      default -> output.writeLong(unit.count(row.getTimestamp(field, 3 * unit.ordinal())));
    }
  }
}
