package dev.tenon.operators.group;

import dev.tenon.operators.aggregate.Aggregates;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.keyed.ChangeKeys;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Group;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import dev.tenon.schemas.values.ValueReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.jspecify.annotations.Nullable;

/**
 * What a live group keeps of an input row: the by columns, the columns that are aggregated, and
 * last, where {@code first} or {@code last} needs them, bytes that order it. A change to any other
 * column alters no member.
 */
final class MemberLayout implements ChangeKeys<MembershipChange> {
  private static final long serialVersionUID = 1L;

  private final BoundGroup group;
  private final int[] used;
  private final TableSchema schema;
  private final KeyEncoder groups;
  private final Aggregates aggregates;

  MemberLayout(BoundGroup group, Group spec) {
    TableSchema input = group.input();
    this.group = group;
    this.used =
        Stream.concat(
                spec.by().stream(), spec.aggregates().stream().flatMap(a -> a.inputs().stream()))
            .mapToInt(name -> input.position(name, "aggregate"))
            .distinct()
            .toArray();
    List<Column> columns = new ArrayList<>(Arrays.stream(used).mapToObj(input::column).toList());
    columns.add(Column.of("\0order", new VarBinaryType(VarBinaryType.MAX_LENGTH)));
    this.schema = TableSchema.of(input.label(), columns);
    this.groups = KeyEncoder.of(schema, IntStream.range(0, spec.by().size()).toArray());
    this.aggregates = Aggregates.of(schema, spec.aggregates());
  }

  BoundGroup group() {
    return group;
  }

  /** The result's aggregates after its by columns, as they read members. */
  Aggregates aggregates() {
    return aggregates;
  }

  /** Whether members can leave. */
  boolean changes() {
    return !group.input().key().isEmpty();
  }

  RowView newView() {
    return new RowView(schema.width());
  }

  EncodedKey groupOf(BinaryRowData member, KeyBuffer scratch) {
    return EncodedKey.of(groups, member, scratch);
  }

  /** Sets a buffer to the member's order. */
  void orderOf(BinaryRowData member, KeyBuffer order) {
    order.clear();
    if (!member.isNullAt(used.length)) {
      byte[] bytes = member.getBinary(used.length);
      order.putBytes(bytes, 0, bytes.length);
    }
  }

  @Override
  public TypeInformation<MembershipChange> type() {
    return MembershipChange.TYPE;
  }

  /** Keys a changing table's members by their rows' keys, and a log's by their groups. */
  @Override
  public Function<Change, @Nullable MembershipChange> open() {
    TableSchema input = group.input();
    KeyEncoder keys = changes() ? KeyEncoder.of(input, input.keyPositions()) : group.groups();
    List<ValueReader> texts =
        Arrays.stream(used)
            .filter(column -> input.column(column).text() != null)
            .mapToObj(column -> new ValueReader(input, column))
            .toList();
    RowView view = new RowView(input.width());
    RowWriter member = new RowWriter(schema);
    KeyBuffer buffer = new KeyBuffer();
    return change -> {
      BinaryRowData row = view.of(change.row());
      EncodedKey key = EncodedKey.of(keys, row, buffer);
      if (change.kind() == Change.Kind.DELETE) {
        return new MembershipChange(key, null, null);
      }
      // Text that its type cannot read is refused here, before any aggregate has taken the row.
      texts.forEach(text -> text.read(row));
      member.start();
      for (int field = 0; field < used.length; field++) {
        member.copy(field, row, used[field]);
      }
      if (group.time() != null) {
        buffer.clear();
        group.putTime(row, buffer);
        buffer.putShortest(change.partition());
        buffer.putShortest(change.offset());
        keys.encode(row, buffer);
        member.setBytes(used.length, buffer.array(), 0, buffer.length());
      }
      return new MembershipChange(key, null, member.toBytes());
    };
  }
}
