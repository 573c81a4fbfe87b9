package dev.tenon.jobs.pipeline;

import dev.tenon.schemas.Choices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One word, name, literal or sign of SQL text. Flink parses the SQL; tokens only serve to find the
 * tables and columns that it names, without loading the planner.
 *
 * @param text for a quoted name or a string, without the quotes
 * @param depth how many brackets are open around it
 */
public record SqlToken(Kind kind, String text, int start, int end, int depth) {
  private static final Pattern TOKEN =
      Pattern.compile(
          "--[^\\n]*+|/\\*.*?\\*/|(?<string>(?:'[^']*+')++)|(?<quoted>(?:`[^`]*+`)++)"
              + "|(?<number>(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)|(?<word>[\\p{L}_][\\p{L}\\p{N}_$]*+)|(?<sign><=|>=|<>|!=|\\S)",
          Pattern.DOTALL);

  /** The sorts of token. */
  public enum Kind {
    WORD,
    QUOTED,
    STRING,
    NUMBER,
    SIGN
  }

  public static List<SqlToken> scan(String sql) {
    List<SqlToken> tokens = new ArrayList<>();
    int depth = 0;
    for (Matcher match = TOKEN.matcher(sql); match.find(); ) {
      for (Kind kind : Kind.values()) {
        String text = match.group(Choices.spell(kind));
        if (text != null) {
          depth -= text.equals(")") || text.equals("]") ? 1 : 0;
          boolean enclosed = kind == Kind.STRING || kind == Kind.QUOTED;
          tokens.add(
              new SqlToken(
                  kind, enclosed ? unquote(text) : text, match.start(), match.end(), depth));
          depth += text.equals("(") || text.equals("[") ? 1 : 0;
        }
      }
    }
    return tokens;
  }

  /** A name as SQL writes it, whatever it holds. */
  public static String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  private static String unquote(String text) {
    String mark = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(mark + mark, mark);
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED;
  }

  /** Whether this is one of the keywords or signs, in any letter case. */
  public boolean is(String... words) {
    return (kind == Kind.WORD || kind == Kind.SIGN)
        && Arrays.stream(words).anyMatch(text::equalsIgnoreCase);
  }
}
