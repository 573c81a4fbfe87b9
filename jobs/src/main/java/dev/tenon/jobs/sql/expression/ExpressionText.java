package dev.tenon.jobs.sql.expression;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.jobs.sql.SqlEdits;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;

/** Finds the columns that an expression names, so that only those need to be typed and parsed. */
public final class ExpressionText {
  /**
   * The argument that tells an expression the time. Flink's evaluators leave out the code that
   * reads the clock.
   */
  static final Column NOW = Column.of("$now", new LocalZonedTimestampType(3));

  /** The clock functions and their types. */
  private static final Map<String, String> CLOCKS =
      Map.of(
          "CURRENT_DATE", "DATE",
          "CURRENT_TIME", "TIME",
          "LOCALTIME", "TIME",
          "LOCALTIMESTAMP", "TIMESTAMP(3)",
          "CURRENT_TIMESTAMP", "TIMESTAMP_LTZ(3)",
          "CURRENT_ROW_TIMESTAMP", "TIMESTAMP_LTZ(3)",
          "NOW", "TIMESTAMP_LTZ(3)",
          "PROCTIME", "TIMESTAMP_LTZ(3)");

  private static final String[] NEVER_NAMES = {
    "AND", "OR", "NOT", "IS", "NULL", "IN", "CASE", "WHEN", "THEN", "ELSE", "END", "LIKE",
    "BETWEEN", "TRUE", "FALSE", "FROM", "AS"
  };

  private final String text;
  private final List<SqlToken> mentions = new ArrayList<>();

  public ExpressionText(String text) {
    this.text = text;
    List<SqlToken> tokens = SqlToken.scan(text);
    for (int i = 0; i < tokens.size(); i++) {
      if (isColumn(tokens, i)) {
        mentions.add(tokens.get(i));
      }
    }
  }

  /** Tells the column in {@code year > 2020} from the keyword in {@code EXTRACT(YEAR FROM ts)}. */
  private static boolean isColumn(List<SqlToken> tokens, int i) {
    SqlToken token = tokens.get(i);
    SqlToken before = i > 0 ? tokens.get(i - 1) : null;
    SqlToken after = i + 1 < tokens.size() ? tokens.get(i + 1) : null;
    if (!token.isName() || token.is(NEVER_NAMES) || (before != null && before.is(".", "AS"))) {
      return false;
    }
    if (token.kind() == SqlToken.Kind.QUOTED) {
      return true;
    }
    boolean startsCall = after != null && (after.is("(") || after.kind() == SqlToken.Kind.STRING);
    boolean isUnit =
        before != null
            && (before.is("TO")
                || before.kind() == SqlToken.Kind.STRING
                || (before.is("(")
                    && i > 1
                    && tokens.get(i - 2).is("EXTRACT", "TIMESTAMPDIFF", "TIMESTAMPADD")));
    return !startsCall && !isUnit;
  }

  /** The words that may be columns. */
  public List<String> names() {
    return mentions.stream().map(SqlToken::text).toList();
  }

  /** Whether it neither draws at random nor reads a clock other than {@link #NOW}. */
  boolean isRepeatable() {
    SqlEdits sql = new SqlEdits(text);
    return IntStream.range(0, sql.tokens().size())
        .noneMatch(
            i ->
                sql.is(i + 1, "(")
                    && (isCallOf(sql.tokens().get(i), "RAND", "RAND_INTEGER", "UUID")
                        || (isCallOf(sql.tokens().get(i), "UNIX_TIMESTAMP")
                            && sql.is(i + 2, ")"))));
  }

  /** A function's name may be quoted. */
  private static boolean isCallOf(SqlToken name, String... functions) {
    return Arrays.stream(functions).anyMatch(name.text()::equalsIgnoreCase);
  }

  /** The positions of the columns that it names. */
  int[] columns(TableSchema table) {
    return mentions.stream()
        .flatMapToInt(name -> table.find(name.text()).stream())
        .distinct()
        .sorted()
        .toArray();
  }

  /**
   * The text with each column spelt as the table does and quoted, since it may be a keyword, and
   * with each clock function as an expression over {@link #NOW}.
   */
  String quoted(TableSchema table) {
    SqlEdits sql = new SqlEdits(text);
    for (int i = 0; i < sql.tokens().size(); i++) {
      SqlToken token = sql.tokens().get(i);
      OptionalInt column =
          mentions.contains(token) ? table.find(token.text()) : OptionalInt.empty();
      String clockType = CLOCKS.get(token.text().toUpperCase(Locale.ROOT));
      boolean isCall = sql.is(i + 1, "(");
      if (column.isPresent()) {
        sql.replace(i, i + 1, SqlToken.quote(table.column(column.getAsInt()).name()));
      } else if (clockType != null
          && token.kind() == SqlToken.Kind.WORD
          && !sql.is(i - 1, ".")
          && (isCall || !token.is("NOW", "PROCTIME"))) {
        int end = isCall ? sql.afterBrackets(i + 1) : i + 1;
        sql.replace(i, end, "CAST(%s AS %s)".formatted(SqlToken.quote(NOW.name()), clockType));
        i = end - 1;
      }
    }
    return sql.edited();
  }
}
