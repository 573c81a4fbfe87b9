package dev.tenon.jobs.file.arrow;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TableSchema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Arrow's schema in a Parquet footer, from which pandas and Polars learn what Parquet has no type
 * for: zones, durations and categories.
 */
public final class ArrowMetadata {
  public static final String KEY = "ARROW:schema";

  private ArrowMetadata() {}

  /** The table with what the metadata adds to its columns. The rows can be read without it. */
  public static TableSchema apply(String metadata, TableSchema table) {
    List<Field> fields;
    try {
      ByteBuffer message =
          ByteBuffer.wrap(Base64.getDecoder().decode(metadata)).order(ByteOrder.LITTLE_ENDIAN);
      // The message's length comes first, and since Arrow 0.15 a marker before that.
      message.position(
          message.getInt(0) == MessageSerializer.IPC_CONTINUATION_TOKEN
              ? 2 * Integer.BYTES
              : Integer.BYTES);
      fields = MessageSerializer.deserializeSchema(Message.getRootAsMessage(message)).getFields();
    } catch (RuntimeException damagedOrFromANewerWriter) {
      return table;
    }
    return apply(fields, table);
  }

  static TableSchema apply(List<Field> fields, TableSchema table) {
    // Other tools drop columns and keep the metadata.
    Map<String, Field> byName = new HashMap<>();
    fields.forEach(field -> byName.put(field.getName(), field));
    return table.withColumns(
        table.columns().stream()
            .map(column -> described(column, byName.get(column.name())))
            .toList());
  }

  private static Column described(Column column, @Nullable Field field) {
    if (field == null || column.text() != null) {
      return column;
    }
    if (field.getType() instanceof ArrowType.Timestamp time) {
      return column.withZone(time.getTimezone());
    }
    if (field.getType() instanceof ArrowType.Duration duration
        && column.type() instanceof BigIntType) {
      return column.withForm(
          new Provenance.Elapsed(EpochUnit.values()[duration.getUnit().ordinal()]));
    }
    if (field.getDictionary() != null
        && column.type() instanceof VarCharType
        && column.provenance().form() == null) {
      return column.withForm(
          new Provenance.Categories(
              List.of(), field.getDictionary().isOrdered(), Map.copyOf(field.getMetadata())));
    }
    return column;
  }

  /**
   * A footer's entries: that of pandas, and this one unless Parquet's own types say it all. Arrow's
   * readers take the schema's entries in place of the footer's, so it has that of pandas too.
   */
  public static Map<String, String> of(TableSchema table, long rows) {
    Map<String, String> entries = new TreeMap<>(PandasMetadata.of(table, rows));
    boolean needed =
        table.columns().stream()
            .anyMatch(column -> column.zone() != null || column.provenance().form() != null);
    // Arrow has no multiset, and Polars believes this schema over Parquet's.
    if (!needed
        || LogicalTypeChecks.hasNested(
            table.storedType(), type -> type.is(LogicalTypeRoot.MULTISET))) {
      return entries;
    }
    Schema schema =
        new Schema(
            IntStream.range(0, table.width()).mapToObj(i -> field(table.column(i), i)).toList(),
            entries);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(bytes)), schema);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    entries.put(KEY, Base64.getEncoder().encodeToString(bytes.toByteArray()));
    return entries;
  }

  private static Field field(Column column, int position) {
    Provenance.Form form = column.provenance().form();
    if (form instanceof Provenance.Categories categories) {
      DictionaryEncoding codes =
          new DictionaryEncoding(
              position,
              categories.ordered() && !categories.values().isEmpty(),
              new ArrowType.Int(Integer.SIZE, true));
      return new Field(
          column.name(),
          new FieldType(true, ArrowType.Utf8.INSTANCE, codes, categories.metadata()),
          List.of());
    }
    return form instanceof Provenance.Fixed fixed
        ? Field.nullable(column.name(), new ArrowType.FixedSizeBinary(fixed.length()))
        : WrittenVector.field(column);
  }
}
