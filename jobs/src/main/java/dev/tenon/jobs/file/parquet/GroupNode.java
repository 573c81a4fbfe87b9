package dev.tenon.jobs.file.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * A struct, list or map. Each is a group of members; one that repeats gives an array.
 *
 * @param finish makes the value from those of the members
 */
record GroupNode(
    LogicalType type,
    List<GroupNode.Member> members,
    Function<@Nullable Object[], @Nullable Object> finish)
    implements SchemaNode {
  /**
   * Stands for a list's null element, which has to reach the list although no other null is passed
   * on.
   */
  private static final Object NULL_ELEMENT = new Object();

  record Member(SchemaNode node, boolean repeated) {
    LogicalType type() {
      return repeated ? new ArrayType(node.type()) : node.type();
    }
  }

  /** The group that holds one of a file's columns, and has that column's value. */
  static GroupNode around(Type column) {
    return wrapper(member(column, 0));
  }

  private static GroupNode wrapper(Member only) {
    return new GroupNode(only.type(), List.of(only), values -> values[0]);
  }

  private static Member member(Type field, int depth) {
    return new Member(node(field, depth), field.isRepetition(Type.Repetition.REPEATED));
  }

  private static SchemaNode node(Type field, int depth) {
    if (field.isPrimitive()) {
      return LeafNode.of(field.asPrimitiveType());
    }
    GroupType group = field.asGroupType();
    if (depth >= Limits.NESTING) {
      throw new UserException("values are nested deeper than the limit of " + Limits.NESTING);
    }
    LogicalTypeAnnotation meaning = group.getLogicalTypeAnnotation();
    if (group.getFieldCount() == 1
        && group.getType(0).isRepetition(Type.Repetition.REPEATED)
        && meaning != null) {
      Type entry = group.getType(0);
      boolean isMap =
          !(meaning instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation)
              && !entry.isPrimitive()
              && entry.asGroupType().getFieldCount() == 2;
      return isMap
          ? map(entry.asGroupType(), depth + 1)
          : wrapper(new Member(element(group, entry, depth + 1), true));
    }
    return struct(group, depth + 1);
  }

  /** Older writers repeat the element itself, where today's repeat a group around it. */
  private static SchemaNode element(GroupType list, Type entry, int depth) {
    boolean bare =
        entry.isPrimitive()
            || entry.asGroupType().getFieldCount() != 1
            || entry.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
            || entry.getName().equals("array")
            || entry.getName().equals(list.getName() + "_tuple");
    return bare ? node(entry, depth) : wrapper(member(entry.asGroupType().getType(0), depth));
  }

  private static GroupNode struct(GroupType group, int depth) {
    List<Member> members = group.getFields().stream().map(field -> member(field, depth)).toList();
    RowType type =
        RowType.of(
            members.stream().map(Member::type).toArray(LogicalType[]::new),
            group.getFields().stream().map(Type::getName).toArray(String[]::new));
    return new GroupNode(type, members, GenericRowData::of);
  }

  private static GroupNode map(GroupType entry, int depth) {
    GroupNode pair = struct(entry, depth);
    return new GroupNode(
        new MapType(pair.members.get(0).type(), pair.members.get(1).type()),
        List.of(new Member(pair, true)),
        values -> {
          Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
          for (Object each : ((GenericArrayData) requireNonNull(values[0])).toObjectArray()) {
            map.put(((GenericRowData) each).getField(0), ((GenericRowData) each).getField(1));
          }
          return new GenericMapData(map);
        });
  }

  /** Whether a value that a converter passed on is null after all. */
  static boolean isNull(Object value) {
    return value == NULL_ELEMENT;
  }

  @Override
  public GroupConverter converter(Consumer<Object> sink) {
    List<List<@Nullable Object>> found =
        members.stream().<List<@Nullable Object>>map(member -> new ArrayList<>()).toList();
    List<Converter> converters =
        IntStream.range(0, members.size())
            .mapToObj(
                i ->
                    members
                        .get(i)
                        .node
                        .converter(value -> found.get(i).add(isNull(value) ? null : value)))
            .toList();
    return new GroupConverter() {
      @Override
      public Converter getConverter(int field) {
        return converters.get(field);
      }

      @Override
      public void start() {
        found.forEach(List::clear);
      }

      @Override
      public void end() {
        @Nullable Object[] values = new Object[members.size()];
        for (int i = 0; i < values.length; i++) {
          List<@Nullable Object> own = found.get(i);
          values[i] =
              members.get(i).repeated
                  ? new GenericArrayData(own.toArray())
                  : own.isEmpty() ? null : own.get(0);
        }
        sink.accept(Objects.requireNonNullElse(finish.apply(values), NULL_ELEMENT));
      }
    };
  }
}
