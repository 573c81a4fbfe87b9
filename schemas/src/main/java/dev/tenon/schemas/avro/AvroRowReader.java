package dev.tenon.schemas.avro;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroScalars.Read;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.values.RowTarget;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro records as rows. The writer's schema is resolved against the reader's once: fields
 * meet by name or alias, one that the reader lacks is passed over, one that the writer lacks takes
 * its default, and a value changes type where that is exact.
 */
public final class AvroRowReader {
  private final RecordRead record;
  private final AvroInput reused = new AvroInput(new byte[0], 0, 0);

  /**
   * Refuses schemas that do not resolve.
   *
   * @param columns the reader's fields, in order
   */
  public AvroRowReader(Schema writer, Schema reader, List<Column> columns) {
    // This refuses a schema that contains itself, which resolving would follow for ever.
    AvroTypes.of(writer);
    record = record(writer, reader, columns);
  }

  /** Reads all the fields of a schema, as {@link AvroSchemas#columns} names them. */
  public static AvroRowReader of(Schema schema) {
    Schema record = AvroSchemas.asRecord(schema, "value");
    return new AvroRowReader(record, record, AvroSchemas.columns(record));
  }

  /** Reads the next record as Flink's internal values. Bad bytes are a {@link UserException}. */
  public @Nullable Object[] read(AvroInput input) {
    input.startRow();
    try {
      return record.values(input);
    } catch (IOException | AvroRuntimeException e) {
      throw damaged(e);
    }
  }

  /** Reads a record that takes all the bytes from an offset on. */
  public @Nullable Object[] read(byte[] bytes, int offset) {
    AvroInput input = new AvroInput(bytes, offset, bytes.length - offset);
    @Nullable Object[] values = read(input);
    requireEnd(input);
    return values;
  }

  /** Likewise into a row, which is cleared first. One thread at a time may read into rows. */
  public void read(byte[] bytes, int offset, RowTarget row) {
    reused.pointTo(bytes, offset);
    reused.startRow();
    row.clear();
    try {
      record.into(row, reused);
    } catch (IOException | AvroRuntimeException e) {
      throw damaged(e);
    }
    requireEnd(reused);
  }

  private static UserException damaged(Exception cause) {
    return new UserException(
        cause instanceof EOFException
            ? "the bytes end before the Avro record does"
            : "not an Avro record of this schema: " + cause.getMessage(),
        cause);
  }

  private static void requireEnd(AvroInput input) {
    if (input.remaining() > 0) {
      throw new UserException(
          "not an Avro record of this schema: %d bytes are left over".formatted(input.remaining()));
    }
  }

  /**
   * The writer's fields in order.
   *
   * @param plain those that need no {@link Read} on their way into a row
   * @param targets the column that each fills, or -1
   * @param defaults by column; null for those that a field fills
   */
  private record RecordRead(
      Read[] fields,
      @Nullable PlainField[] plain,
      int[] targets,
      @Nullable Object[] defaults,
      List<Column> columns) {

    void into(RowTarget row, AvroInput input) throws IOException {
      for (int i = 0; i < fields.length; i++) {
        PlainField field = plain[i];
        int target = targets[i];
        try {
          if (field == null) {
            Object value = fields[i].from(input);
            if (target >= 0) {
              row.set(target, value);
            }
          } else if (!field.read(input, row, target) && !columns.get(target).type().isNullable()) {
            throw nullMisfit(columns.get(target).type());
          }
        } catch (UserException e) {
          throw target < 0 ? e : columns.get(target).blame(e);
        }
      }
      for (int column = 0; column < defaults.length; column++) {
        if (defaults[column] != null) {
          row.set(column, defaults[column]);
        }
      }
    }

    @Nullable Object[] values(AvroInput input) throws IOException {
      @Nullable Object[] values = defaults.clone();
      for (int i = 0; i < fields.length; i++) {
        try {
          Object value = fields[i].from(input);
          if (targets[i] >= 0) {
            values[targets[i]] = value;
          }
        } catch (UserException e) {
          throw targets[i] < 0 ? e : columns.get(targets[i]).blame(e);
        }
      }
      return values;
    }
  }

  private static RecordRead record(Schema writer, Schema reader, List<Column> columns) {
    Read[] fields = new Read[writer.getFields().size()];
    @Nullable PlainField[] plain = new PlainField[fields.length];
    int[] targets = new int[fields.length];
    Arrays.fill(targets, -1);
    @Nullable Object[] defaults = new Object[columns.size()];
    for (Schema.Field wanted : reader.getFields()) {
      Column column = columns.get(wanted.pos());
      Schema.Field written = source(writer, wanted);
      try {
        if (written == null || targets[written.pos()] >= 0) {
          defaults[wanted.pos()] = fallback(wanted, column.type());
        } else {
          fields[written.pos()] = value(written.schema(), wanted.schema(), column.type());
          plain[written.pos()] = PlainField.of(written.schema(), column);
          targets[written.pos()] = wanted.pos();
        }
      } catch (UserException e) {
        throw column.blame(e);
      }
    }
    for (Schema.Field written : writer.getFields()) {
      if (fields[written.pos()] == null) {
        fields[written.pos()] = skip(written.schema());
      }
    }
    return new RecordRead(fields, plain, targets, defaults, columns);
  }

  private static Schema.@Nullable Field source(Schema writer, Schema.Field wanted) {
    return Stream.concat(
            Stream.of(AvroNames.column(wanted), wanted.name()), wanted.aliases().stream())
        .map(name -> AvroNames.find(writer, name))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Object fallback(Schema.Field field, LogicalType type) {
    if (!field.hasDefaultValue()) {
      throw new UserException(
          "the writer's schema has no such field, and the reader's has no default");
    }
    byte[] encoded = AvroSchemas.encodedDefault(field);
    try {
      return value(field.schema(), field.schema(), type)
          .from(new AvroInput(encoded, 0, encoded.length));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Passes over a value without judging it. Avro's own skip trusts the counts that it reads. */
  private static Read skip(Schema schema) {
    return switch (schema.getType()) {
      case NULL -> input -> null;
      case STRING -> AvroInput::bytes;
      case ARRAY -> array(skip(schema.getElementType()));
      case MAP -> array(all(AvroInput::bytes, skip(schema.getValueType())));
      case RECORD ->
          all(schema.getFields().stream().map(field -> skip(field.schema())).toArray(Read[]::new));
      case UNION -> oneOf(schema.getTypes().stream().map(AvroRowReader::skip).toArray(Read[]::new));
      default -> AvroScalars.primitiveReader(schema);
    };
  }

  private static Read all(Read... parts) {
    return input -> {
      for (Read part : parts) {
        part.from(input);
      }
      return null;
    };
  }

  private static Read oneOf(Read[] members) {
    return input -> members[input.choice(members.length)].from(input);
  }

  private static Read value(Schema writer, Schema reader, LogicalType type) {
    if (writer.isUnion()) {
      return union(writer, reader, type);
    }
    if (writer.getType() == Schema.Type.NULL) {
      if (!type.isNullable()) {
        throw nullMisfit(type);
      }
      return input -> null;
    }
    List<Schema> members = AvroTypes.members(reader);
    if (members.size() > 1) {
      return member(writer, members, type);
    }
    Schema wanted = members.isEmpty() ? reader : members.get(0);
    boolean alike = writer.getType() == wanted.getType();
    Read read =
        switch (writer.getType()) {
          case RECORD -> alike ? row(writer, wanted, (RowType) type) : null;
          case ARRAY ->
              alike
                  ? array(
                      value(
                          writer.getElementType(),
                          wanted.getElementType(),
                          type.getChildren().get(0)))
                  : null;
          case MAP -> alike ? map(writer, wanted, type.getChildren()) : null;
          default -> scalar(writer, type);
        };
    if (read == null) {
      throw new UserException(
          "the Avro type %s does not fit the type %s"
              .formatted(AvroTypes.describe(writer), type.copy(true).asSummaryString()));
    }
    return read;
  }

  private static UserException nullMisfit(LogicalType type) {
    return new UserException("null does not fit the type " + type.asSummaryString());
  }

  /** A member that the reader cannot take is refused only in the records that use it. */
  private static Read union(Schema writer, Schema reader, LogicalType type) {
    Read[] members = new Read[writer.getTypes().size()];
    int refused = 0;
    for (int i = 0; i < members.length; i++) {
      Schema member = writer.getTypes().get(i);
      try {
        members[i] = value(member, reader, type);
      } catch (UserException e) {
        if (member.getType() != Schema.Type.NULL && ++refused == AvroTypes.members(writer).size()) {
          throw e;
        }
        members[i] =
            input -> {
              throw e;
            };
      }
    }
    return oneOf(members);
  }

  /**
   * Fills one field of the row that stands for the reader's union: the same type's, if it has one.
   */
  private static Read member(Schema writer, List<Schema> members, LogicalType row) {
    int position =
        IntStream.range(0, members.size())
            .filter(i -> members.get(i).getFullName().equals(writer.getFullName()))
            .findFirst()
            .orElseGet(() -> firstFitting(writer, members, row));
    Read read = value(writer, members.get(position), row.getChildren().get(position));
    return input -> {
      GenericRowData union = new GenericRowData(members.size());
      union.setField(position, read.from(input));
      return union;
    };
  }

  private static int firstFitting(Schema writer, List<Schema> members, LogicalType row) {
    LogicalType written = AvroTypes.of(writer);
    return IntStream.range(0, members.size())
        .filter(
            i ->
                isRenamed(writer, members.get(i))
                    || Promotions.between(written, row.getChildren().get(i)) != null)
        .findFirst()
        .orElseThrow(
            () ->
                new UserException("the reader's union has no member for " + writer.getFullName()));
  }

  private static boolean isRenamed(Schema writer, Schema reader) {
    return reader.getType() == Schema.Type.RECORD
        && (reader.getName().equals(writer.getName())
            || reader.getAliases().contains(writer.getFullName()));
  }

  private static Read row(Schema writer, Schema reader, RowType type) {
    RecordRead record = record(writer, reader, TableSchema.of("", type).columns());
    return input -> GenericRowData.of(record.values(input));
  }

  private static Read array(Read element) {
    return input -> {
      List<@Nullable Object> elements = new ArrayList<>();
      for (long count = input.block(); count > 0; count = input.block()) {
        for (long i = 0; i < count; i++) {
          elements.add(element.from(input));
        }
      }
      return new GenericArrayData(elements.toArray());
    };
  }

  private static Read map(Schema writer, Schema reader, List<LogicalType> types) {
    Read value =
        value(
            writer.getValueType(),
            reader.getValueType(),
            types.size() > 1 ? types.get(1) : new IntType(false));
    TextForm form = TextForm.of(TextForm.Kind.DECLARED);
    return input -> {
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (long count = input.block(); count > 0; count = input.block()) {
        for (long i = 0; i < count; i++) {
          Object key = TextParser.parse(input.string().toString(), types.get(0), form);
          if (key == null) {
            throw new UserException("a map's key is null");
          }
          entries.put(key, value.from(input));
        }
      }
      return new GenericMapData(entries);
    };
  }

  private static @Nullable Read scalar(Schema writer, LogicalType type) {
    LogicalType written = AvroTypes.of(writer);
    Read read = AvroScalars.reader(writer);
    if (written.equals(type.copy(false))) {
      return read;
    }
    UnaryOperator<Object> promotion = Promotions.between(written, type);
    return promotion == null ? null : input -> promotion.apply(requireNonNull(read.from(input)));
  }
}
