package dev.tenon.jobs.sql.query;

import dev.tenon.jobs.pipeline.SqlToken;
import java.util.List;
import java.util.stream.IntStream;

/** What can be told of a query from its words, before its inputs' columns are known. */
final class QueryText {
  private final String statement;
  private final List<SqlToken> tokens;

  QueryText(String sql) {
    statement = sql.strip().replaceFirst(";$", "");
    tokens = SqlToken.scan(statement);
  }

  String statement() {
    return statement;
  }

  /** The words that may be columns. */
  List<String> names() {
    return tokens.stream().filter(SqlToken::isName).map(SqlToken::text).toList();
  }

  boolean names(String name) {
    return tokens.stream().anyMatch(token -> token.isName() && token.text().equalsIgnoreCase(name));
  }

  /** Whether it can reach columns that it does not name. */
  boolean hasWildcard() {
    return IntStream.range(0, tokens.size())
        .anyMatch(
            i ->
                tokens.get(i).is("NATURAL", "TABLE")
                    || (i > 0
                        && tokens.get(i).is("*")
                        && tokens.get(i - 1).is("SELECT", "DISTINCT", "ALL", ",", ".")));
  }

  boolean hasUnion() {
    return tokens.stream().anyMatch(token -> token.is("UNION"));
  }

  /** Whether the result as a whole has an ORDER BY. */
  boolean isOrdered() {
    return tokens.stream().anyMatch(token -> token.depth() == 0 && token.is("ORDER"));
  }
}
