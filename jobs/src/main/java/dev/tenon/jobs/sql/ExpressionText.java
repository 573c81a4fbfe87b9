package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.schemas.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** Finds the columns that an expression names, so that only those need to be typed and parsed. */
public final class ExpressionText {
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

  /** The positions of the columns that it names. */
  int[] columns(TableSchema table) {
    return mentions.stream()
        .flatMapToInt(name -> table.find(name.text()).stream())
        .distinct()
        .sorted()
        .toArray();
  }

  /** The text with each column spelt as the table does and quoted, since it may be a keyword. */
  String quoted(TableSchema table) {
    StringBuilder sql = new StringBuilder();
    int done = 0;
    for (SqlToken name : mentions) {
      OptionalInt column = table.find(name.text());
      if (column.isPresent()) {
        sql.append(text, done, name.start())
            .append(SqlToken.quote(table.column(column.getAsInt()).name()));
        done = name.end();
      }
    }
    return sql.append(text, done, text.length()).toString();
  }
}
