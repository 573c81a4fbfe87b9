package dev.tenon.server.viewer;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.values.JsonPrinter;
import dev.tenon.schemas.values.TypeFamily;
import dev.tenon.server.table.OpenTable;
import dev.tenon.server.table.RowCells;
import dev.tenon.server.table.TableSnapshot;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** All the rows that a viewport's filters admit, in its order and with its columns, as a file. */
public final class TableExport {
  private static final Pattern FORMULA = Pattern.compile("^(\\s*[-=+@]|[\t\r\n])");

  private final OpenTable table;
  private final ViewportRequest request;
  private final Kind kind;

  enum Kind {
    CSV,
    JSONL
  }

  TableExport(Viewport viewport, Kind kind) {
    this.table = viewport.table();
    this.request = viewport.request();
    this.kind = kind;
  }

  public String fileName() {
    return table.served().name().replaceAll("[^\\w-]", "_") + "." + Choices.spell(kind);
  }

  public String mediaType() {
    return kind == Kind.CSV ? "text/csv; charset=utf-8" : "application/jsonl";
  }

  /** For the event loop to call. A table that is not whole is refused. */
  public TableSnapshot snapshot() {
    if (!table.isLoaded()) {
      throw new UserException("cannot export " + table.served().name() + " until it is loaded");
    }
    return table.rows().snapshot();
  }

  /** For any other thread to call, since it sorts every row. */
  public void write(TableSnapshot snapshot, OutputStream out) throws IOException {
    List<byte[]> rows = snapshot.select(request.query());
    switch (kind) {
      case CSV -> writeCsv(snapshot.schema(), rows, out);
      case JSONL -> writeJsonLines(snapshot.schema(), rows, out);
    }
  }

  private void writeCsv(TableSchema schema, List<byte[]> rows, OutputStream out)
      throws IOException {
    RowCells cells = new RowCells(schema);
    List<Integer> columns = request.columns();
    // Without the byte-order mark, Excel takes the file for its own code page.
    out.write("\ufeff".getBytes(UTF_8));
    CsvWriter csv = CsvWriter.builder().quoteStrategy(QuoteStrategies.EMPTY).build(out);
    csv.writeRecord(columns.stream().map(column -> asText(schema.column(column).name())).toList());
    for (byte[] row : rows) {
      cells.at(row);
      csv.writeRecord(
          columns.stream().map(column -> cell(schema.column(column), cells.text(column))).toList());
    }
    csv.flush();
  }

  private static @Nullable String cell(Column column, @Nullable String text) {
    boolean number =
        TypeFamily.of(column) == TypeFamily.NUMBER
            && text != null
            && NumberText.exact(text, false) != null;
    return text == null || number ? text : asText(text);
  }

  /** An apostrophe keeps a spreadsheet from running text as a formula. */
  private static String asText(String text) {
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }

  private void writeJsonLines(TableSchema schema, List<byte[]> rows, OutputStream out)
      throws IOException {
    JsonPrinter printer =
        new JsonPrinter(schema, request.columns().stream().mapToInt(column -> column).toArray());
    for (byte[] row : rows) {
      out.write(printer.bytes(Rows.wrap(row, schema.width())));
      out.write('\n');
    }
  }
}
