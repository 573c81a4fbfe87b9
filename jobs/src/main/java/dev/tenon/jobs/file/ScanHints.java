package dev.tenon.jobs.file;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.text.TimeText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** The rows that a file's reader may leave out, given the table's {@code where}. */
public final class ScanHints {
  private static final Map<String, ColumnBound.Op> COMPARISONS =
      Map.of(
          "=",
          ColumnBound.Op.EQ,
          "<",
          ColumnBound.Op.LT,
          "<=",
          ColumnBound.Op.LE,
          ">",
          ColumnBound.Op.GT,
          ">=",
          ColumnBound.Op.GE);

  private ScanHints() {}

  /** The parts of {@code a > 1 AND b = 'x' AND ..} that compare one column with one literal. */
  public static List<ColumnBound> bounds(SqlText where, TableSchema schema) {
    List<SqlToken> tokens = SqlToken.scan(where.text());
    List<ColumnBound> bounds = new ArrayList<>();
    if (tokens.stream().anyMatch(token -> token.depth() == 0 && token.is("OR", "CASE"))) {
      return bounds;
    }
    int start = 0;
    boolean inBetween = false;
    for (int i = 0; i <= tokens.size(); i++) {
      boolean and = i < tokens.size() && tokens.get(i).depth() == 0 && tokens.get(i).is("AND");
      if (i == tokens.size() || (and && !inBetween)) {
        addBounds(tokens.subList(start, i), schema, bounds);
        start = i + 1;
      } else if (tokens.get(i).depth() == 0) {
        inBetween = (inBetween && !and) || tokens.get(i).is("BETWEEN");
      }
    }
    return bounds;
  }

  private static void addBounds(List<SqlToken> term, TableSchema schema, List<ColumnBound> bounds) {
    OptionalInt position =
        term.size() < 3 || !term.get(0).isName() || term.get(0).is("NOT")
            ? OptionalInt.empty()
            : schema.find(term.get(0).text());
    if (position.isEmpty()) {
      return;
    }
    Column column = schema.column(position.getAsInt());
    List<SqlToken> rest = term.subList(2, term.size());
    int and =
        IntStream.range(0, rest.size()).filter(i -> rest.get(i).is("AND")).findFirst().orElse(-1);
    ColumnBound.Op comparison = COMPARISONS.get(term.get(1).text());
    if (term.get(1).is("IS")
        && rest.size() == 2
        && rest.get(0).is("NOT")
        && rest.get(1).is("NULL")) {
      bounds.add(new ColumnBound(column.name(), ColumnBound.Op.NOT_NULL, null));
    } else if (term.get(1).is("BETWEEN") && and > 0) {
      Object low = literal(rest.subList(0, and), column);
      Object high = literal(rest.subList(and + 1, rest.size()), column);
      if (low != null && high != null) {
        bounds.add(new ColumnBound(column.name(), ColumnBound.Op.GE, low));
        bounds.add(new ColumnBound(column.name(), ColumnBound.Op.LE, high));
      }
    } else if (comparison != null && literal(rest, column) != null) {
      bounds.add(new ColumnBound(column.name(), comparison, literal(rest, column)));
    }
  }

  /** A literal of the column's own kind, so that Flink compares the two without any rounding. */
  private static @Nullable Object literal(List<SqlToken> tokens, Column column) {
    if (tokens.isEmpty() || tokens.size() > 2) {
      return null;
    }
    SqlToken last = tokens.get(tokens.size() - 1);
    boolean bare = tokens.size() == 1;
    LogicalType type = column.type();
    if (last.kind() == SqlToken.Kind.NUMBER && (bare || tokens.get(0).is("-"))) {
      boolean exact = type.is(LogicalTypeFamily.EXACT_NUMERIC) && last.text().matches("[\\d.]+");
      return exact || type.is(LogicalTypeRoot.DOUBLE)
          ? new BigDecimal((bare ? "" : "-") + last.text())
          : null;
    }
    if (last.kind() != SqlToken.Kind.STRING) {
      return null;
    }
    if (bare) {
      return type.is(LogicalTypeRoot.VARCHAR) ? last.text() : null;
    }
    boolean sameKind =
        tokens.get(0).is("DATE")
            ? type.is(LogicalTypeRoot.DATE)
            : tokens.get(0).is("TIMESTAMP") && type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE);
    return sameKind ? TimeText.parse(last.text(), TimeFormat.YEAR_FIRST) : null;
  }
}
