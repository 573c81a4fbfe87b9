package dev.tenon.operators.session;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.JsonPrinter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Prints the {@link SharedView}'s changes. A tick's row is printed once for all its subscribers in
 * a row.
 */
final class SessionRowPrinter extends RichFlatMapFunction<Change, SessionRow> {
  private static final long serialVersionUID = 1L;
  private static final int MOST_LAYOUTS = 1000;

  private final Map<String, JoinableTable> joinable;
  private transient Map<Layout, RightPart> parts;

  private record Layout(String table, ByteBuffer namings) {}

  private static final class RightPart {
    final JsonPrinter printer;
    final int width;
    byte @Nullable [] row;
    byte[] json;

    RightPart(JoinableTable table, byte[] namings) {
      printer = table.printer(namings);
      width = table.schema().width();
      json = printer.bytes(new GenericRowData(width));
    }

    byte[] print(byte @Nullable [] newRow) {
      if (!Arrays.equals(row, newRow)) {
        row = newRow;
        json = printer.bytes(newRow == null ? new GenericRowData(width) : Rows.wrap(newRow, width));
      }
      return json;
    }
  }

  SessionRowPrinter(Map<String, JoinableTable> joinable) {
    this.joinable = joinable;
  }

  @Override
  public void open(OpenContext context) {
    parts = new HashMap<>();
  }

  @Override
  public void flatMap(Change change, Collector<SessionRow> out) {
    if (change.kind() == Change.Kind.LOADED) {
      out.collect(SessionRow.LOADED);
    } else {
      BinaryRowData row = Rows.wrap(change.row(), SharedView.WIDTH);
      out.collect(
          new SessionRow(
              row.getBinary(SharedView.ID), change.kind() == Change.Kind.PUT ? value(row) : null));
    }
  }

  private byte[] value(BinaryRowData row) {
    if (parts.size() > MOST_LAYOUTS) {
      parts.clear();
    }
    byte[] namings = row.getBinary(SharedView.NAMINGS);
    RightPart part =
        parts.computeIfAbsent(
            new Layout(row.getString(SharedView.TABLE).toString(), ByteBuffer.wrap(namings)),
            layout -> new RightPart(requireNonNull(joinable.get(layout.table)), namings));
    byte[] right =
        part.print(row.isNullAt(SharedView.RIGHT_ROW) ? null : row.getBinary(SharedView.RIGHT_ROW));
    return merge(row.getBinary(SharedView.MEMBERS), right);
  }

  /** One object with the members of both. The left one always has some. */
  private static byte[] merge(byte[] left, byte[] right) {
    if (right.length == "{}".length()) {
      return left;
    }
    byte[] both = Arrays.copyOf(left, left.length + right.length - 1);
    System.arraycopy(right, 0, both, left.length - 1, right.length);
    both[left.length - 1] = ',';
    return both;
  }
}
