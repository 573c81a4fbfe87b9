package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlToken;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** SQL text as tokens, and changes to runs of them. A run is from one index up to another. */
public final class SqlEdits {
  private record Edit(int start, int end, String text) {}

  private final String sql;
  private final List<SqlToken> tokens;
  private final List<Edit> edits = new ArrayList<>();

  public SqlEdits(String sql) {
    this.sql = sql;
    this.tokens = SqlToken.scan(sql);
  }

  public List<SqlToken> tokens() {
    return tokens;
  }

  /** Whether there is a token here, and it is one of these keywords or signs. */
  public boolean is(int index, String... words) {
    return index >= 0 && index < tokens.size() && tokens.get(index).is(words);
  }

  public boolean is(int index, SqlToken.Kind kind) {
    return index >= 0 && index < tokens.size() && tokens.get(index).kind() == kind;
  }

  /** The index after the bracket that closes this one. */
  public int afterBrackets(int open) {
    int close = open + 1;
    while (close < tokens.size() - 1 && tokens.get(close).depth() > tokens.get(open).depth()) {
      close++;
    }
    return Math.min(close + 1, tokens.size());
  }

  String text(int from, int to) {
    return sql.substring(tokens.get(from).start(), tokens.get(to - 1).end());
  }

  public void replace(int from, int to, String text) {
    edits.add(new Edit(tokens.get(from).start(), tokens.get(to - 1).end(), text));
  }

  /** Runs that are wrapped may lie within each other. */
  void wrap(int from, int to, String before, String after) {
    int start = tokens.get(from).start();
    int end = tokens.get(to - 1).end();
    edits.add(new Edit(start, start, " " + before));
    edits.add(new Edit(end, end, after));
  }

  public String edited() {
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (Edit edit : edits.stream().sorted(Comparator.comparingInt(Edit::start)).toList()) {
      text.append(sql, done, edit.start).append(edit.text);
      done = edit.end;
    }
    return text.append(sql, done, sql.length()).toString();
  }
}
