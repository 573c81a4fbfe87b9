package dev.tenon.jobs.staged;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.FileInput;
import dev.tenon.jobs.file.FileRows;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** One look at a file table with {@code refresh}. It needs no job, so a task can take it. */
final class RefreshedFile implements AutoCloseable {
  private final FileTable table;
  private final FileInput input;

  RefreshedFile(FileTable table, Terminal terminal) {
    this.table = table;
    this.input = FileInput.open(table, FileInput.Grouping.ONE_TABLE, terminal).get(0);
  }

  /** The names, sizes and times of its files. */
  String stamp() {
    return input.report().toString();
  }

  TableSchema schema() {
    TableSchema schema = input.schema(column -> Typing.ALWAYS);
    table.options().types().keySet().forEach(name -> schema.position(name, "declare the type of"));
    return schema;
  }

  /** Refuses a file whose rows cannot pass for those of the table that the job was planned with. */
  void requireFit(TableSchema planned) {
    TableSchema now = schema();
    if (!now.names().equals(planned.names())) {
      throw new UserException(
              "its columns are now %s, not %s".formatted(now.names(), planned.names()))
          .hint("restart the job to take them");
    }
    for (int i = 0; i < now.width(); i++) {
      if (!fits(now.column(i), planned.column(i))) {
        throw new UserException(
                "its column %s no longer reads as %s"
                    .formatted(
                        UserException.quote(now.column(i).name()), planned.column(i).typeName()))
            .hint("restart the job to take it, and declare the column's type under columns");
      }
    }
  }

  private static boolean fits(Column now, Column planned) {
    TextForm form = now.text();
    TextForm wanted = planned.text();
    if (form == null || wanted == null) {
      return now.nullable().equals(planned.nullable());
    }
    if (now.is(TextForm.Kind.EMPTY)
        || (planned.is(TextForm.Kind.TEXT) && !now.is(TextForm.Kind.JSON))) {
      return true;
    }
    boolean spelling =
        form.kind() == wanted.kind()
            && (form.neutral()
                || (form.decimalComma() == wanted.decimalComma()
                    && form.timeFormat().equals(wanted.timeFormat())));
    return spelling && holds(planned.type(), now.type());
  }

  private static boolean holds(LogicalType wide, LogicalType narrow) {
    if (wide.is(LogicalTypeRoot.DOUBLE) && narrow.is(LogicalTypeRoot.BIGINT)) {
      return true;
    }
    if (wide.is(narrow.getTypeRoot())
        && wide.isAnyOf(LogicalTypeFamily.TIME, LogicalTypeFamily.TIMESTAMP)) {
      return LogicalTypeChecks.getPrecision(narrow) <= LogicalTypeChecks.getPrecision(wide);
    }
    return wide.copy(true).equals(narrow.copy(true));
  }

  /** Writes the newest row of each key, as a batch would choose it. */
  void stage(TableSchema planned, Path file) throws IOException {
    try (RowsByKey rows = new RowsByKey(planned, newer(planned))) {
      FileRows.visit(
          input,
          schema(),
          table.filter(),
          row -> {
            try {
              rows.add(Rows.bytes(row));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
      rows.writeTo(file);
    }
  }

  private static BinaryOperator<byte[]> newer(TableSchema schema) {
    if (schema.time() == null) {
      return (earlier, later) -> later;
    }
    KeyEncoder times =
        KeyEncoder.of(
            schema,
            new int[] {schema.position(requireNonNull(schema.time()), "take the time from")});
    return (earlier, later) ->
        Arrays.compareUnsigned(time(times, later, schema), time(times, earlier, schema)) >= 0
            ? later
            : earlier;
  }

  /** A row without a time is older than any that has one. */
  private static byte[] time(KeyEncoder times, byte[] row, TableSchema schema) {
    KeyBuffer time = new KeyBuffer();
    return times.encode(Rows.wrap(row, schema.width()), time) ? time.toBytes() : new byte[0];
  }

  @Override
  public void close() {
    input.close();
  }
}
