package dev.tenon.schemas.avro;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroScalars.Write;
import dev.tenon.schemas.values.ValuePrinter;
import dev.tenon.schemas.values.ValueReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows as Avro records. Columns meet fields by name; a field that is no column takes its
 * default, and a value changes type where that is exact. One thread uses an instance at a time.
 */
public final class AvroRowWriter {
  private final Write record;
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final Encoder encoder = EncoderFactory.get().binaryEncoder(buffer, null);

  /** Writes every column. One that has no field, or whose type never fits it, is refused. */
  public AvroRowWriter(TableSchema table, Schema schema) {
    this(table, IntStream.range(0, table.width()).toArray(), schema);
  }

  /** Likewise, for the columns at these positions. */
  public AvroRowWriter(TableSchema table, int[] positions, Schema schema) {
    if (schema.getType() != Schema.Type.RECORD) {
      throw new UserException(
          "the Avro schema of an output must be a record, not " + AvroTypes.describe(schema));
    }
    // This refuses a schema that contains itself.
    AvroTypes.of(schema);
    List<Source> sources = new ArrayList<>();
    for (int position : positions) {
      Column column = table.column(position);
      ValueReader values = new ValueReader(table, position);
      sources.add(new Source(column, position, values::read));
    }
    record = record(sources, schema);
  }

  /** The row as a record. A value that its field cannot hold is a {@link UserException}. */
  public byte[] bytes(RowData row) {
    try {
      try {
        record.to(encoder, row);
      } finally {
        encoder.flush();
      }
      return buffer.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      // A row that was refused halfway must leave nothing for the next.
      buffer.reset();
    }
  }

  private record Source(Column column, int position, RowData.FieldGetter values) {}

  /** Writes one of Flink's internal values, or null. */
  private interface WriteNullable {
    void to(Encoder output, @Nullable Object value) throws IOException;
  }

  private static Write record(List<Source> sources, Schema schema) {
    Write[] fields = new Write[schema.getFields().size()];
    for (Source source : sources) {
      Schema.Field field = AvroNames.fieldFor(schema, source.column().name());
      if (field == null || fields[field.pos()] != null) {
        throw new UserException(
                "the Avro schema has no field for the column "
                    + UserException.quote(source.column().name()))
            .hint("add the field, or leave the column out with select");
      }
      fields[field.pos()] = field(source, field.schema());
    }
    for (Schema.Field field : schema.getFields()) {
      if (fields[field.pos()] == null) {
        fields[field.pos()] = fallback(field, sources);
      }
    }
    return (output, row) -> {
      for (Write field : fields) {
        field.to(output, row);
      }
    };
  }

  private static Write field(Source source, Schema schema) {
    WriteNullable write;
    try {
      write = nullable(source.column().type(), schema);
    } catch (UserException e) {
      throw source.column().blame(e);
    }
    PlainField plain = PlainField.of(schema, source.column());
    return (output, fields) -> {
      RowData row = (RowData) fields;
      boolean direct = plain != null && !row.isNullAt(source.position());
      Object value = direct ? null : source.values().getFieldOrNull(row);
      try {
        if (direct) {
          requireNonNull(plain).write(row, source.position(), output);
        } else {
          write.to(output, value);
        }
      } catch (UserException e) {
        throw source.column().blame(e);
      }
    };
  }

  private static Write fallback(Schema.Field field, List<Source> sources) {
    if (!field.hasDefaultValue()) {
      List<String> names = sources.stream().map(source -> source.column().name()).toList();
      throw new UserException(
              "the Avro field %s has no column and no default"
                  .formatted(UserException.quote(field.name())))
          .hint("the columns are " + Choices.offer(field.name(), names));
    }
    byte[] encoded = AvroSchemas.encodedDefault(field);
    return (output, row) -> output.writeFixed(encoded);
  }

  private static WriteNullable nullable(LogicalType type, Schema schema) {
    Integer nullMember = schema.isUnion() ? schema.getIndexNamed("null") : null;
    Write present =
        type.is(LogicalTypeRoot.NULL)
                || AvroTypes.members(schema).isEmpty()
                || schema.getType() == Schema.Type.NULL
            ? (output, value) -> {
              throw new UserException("only null fits the Avro type null");
            }
            : schema.isUnion() ? union(type, schema) : present(type, schema);
    return (output, value) -> {
      if (value != null) {
        present.to(output, value);
      } else if (nullMember != null) {
        output.writeIndex(nullMember);
      } else if (schema.getType() != Schema.Type.NULL) {
        throw new UserException("null does not fit the Avro type " + AvroTypes.describe(schema));
      }
    };
  }

  private static Write union(LogicalType type, Schema union) {
    List<Schema> members = AvroTypes.members(union);
    if (members.size() > 1
        && type instanceof RowType row
        && row.getFieldNames().equals(AvroTypes.memberNames(union))) {
      return oneOf(row, union);
    }
    Schema chosen =
        Stream.concat(
                members.stream().filter(member -> AvroTypes.of(member).is(type.getTypeRoot())),
                members.stream()
                    .filter(
                        member ->
                            members.size() == 1
                                || Promotions.between(type, AvroTypes.of(member)) != null))
            .findFirst()
            .orElseThrow(() -> misfit(type, union));
    return member(type, chosen, union);
  }

  private static Write member(LogicalType type, Schema member, Schema union) {
    int index = union.getIndexNamed(member.getFullName());
    Write write = present(type, member);
    return (output, value) -> {
      output.writeIndex(index);
      write.to(output, value);
    };
  }

  /** Writes back the row that stands for a union, in which one field is set. */
  private static Write oneOf(RowType type, Schema union) {
    List<Source> fields = sources(type);
    List<Schema> members = AvroTypes.members(union);
    List<Write> writes =
        IntStream.range(0, members.size())
            .mapToObj(i -> member(type.getTypeAt(i), members.get(i), union))
            .toList();
    return (output, value) -> {
      RowData row = (RowData) value;
      int[] set = IntStream.range(0, fields.size()).filter(i -> !row.isNullAt(i)).toArray();
      if (set.length != 1) {
        throw new UserException("a union takes one value, not " + set.length);
      }
      writes
          .get(set[0])
          .to(output, requireNonNull(fields.get(set[0]).values().getFieldOrNull(row)));
    };
  }

  private static Write present(LogicalType type, Schema schema) {
    Write write =
        switch (schema.getType()) {
          case RECORD -> type instanceof RowType row ? record(sources(row), schema) : null;
          case ARRAY ->
              type instanceof ArrayType array ? array(array.getElementType(), schema) : null;
          case MAP ->
              type.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)
                  ? map(type.getChildren(), schema)
                  : null;
          default -> scalar(type, schema);
        };
    if (write == null) {
      throw misfit(type, schema);
    }
    return write;
  }

  private static List<Source> sources(RowType row) {
    List<Source> sources = new ArrayList<>();
    for (RowType.RowField field : row.getFields()) {
      sources.add(
          new Source(
              Column.of(field.getName(), field.getType()),
              sources.size(),
              RowData.createFieldGetter(field.getType().copy(true), sources.size())));
    }
    return sources;
  }

  private static Write array(LogicalType element, Schema schema) {
    ArrayData.ElementGetter elements = ArrayData.createElementGetter(element.copy(true));
    WriteNullable write = nullable(element, schema.getElementType());
    return (output, value) -> {
      ArrayData array = (ArrayData) value;
      output.writeArrayStart();
      output.setItemCount(array.size());
      for (int i = 0; i < array.size(); i++) {
        output.startItem();
        write.to(output, elements.getElementOrNull(array, i));
      }
      output.writeArrayEnd();
    };
  }

  private static Write map(List<LogicalType> types, Schema schema) {
    LogicalType valueType = types.size() > 1 ? types.get(1) : new IntType();
    ArrayData.ElementGetter keys = ArrayData.createElementGetter(types.get(0).copy(true));
    ArrayData.ElementGetter values = ArrayData.createElementGetter(valueType.copy(true));
    WriteNullable write = nullable(valueType, schema.getValueType());
    return (output, value) -> {
      ArrayData keyArray = ((MapData) value).keyArray();
      ArrayData valueArray = ((MapData) value).valueArray();
      output.writeMapStart();
      output.setItemCount(keyArray.size());
      for (int i = 0; i < keyArray.size(); i++) {
        Object key = keys.getElementOrNull(keyArray, i);
        if (key == null) {
          throw new UserException("the key of an Avro map cannot be null");
        }
        output.startItem();
        output.writeString(ValuePrinter.print(key, types.get(0)));
        write.to(output, values.getElementOrNull(valueArray, i));
      }
      output.writeMapEnd();
    };
  }

  private static @Nullable Write scalar(LogicalType type, Schema schema) {
    UnaryOperator<Object> promotion = Promotions.between(type, AvroTypes.of(schema));
    Write write = AvroScalars.writer(schema);
    return promotion == null ? null : (output, value) -> write.to(output, promotion.apply(value));
  }

  private static UserException misfit(LogicalType type, Schema schema) {
    return new UserException(
        "the type %s does not fit the Avro type %s"
            .formatted(type.copy(true).asSummaryString(), AvroTypes.describe(schema)));
  }
}
