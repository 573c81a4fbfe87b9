package dev.tenon.jobs.sql.expression;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a {@code select}.
 *
 * @param expression without its {@code AS name}
 */
public record SelectItem(SqlText expression, @Nullable String alias) {

  /** Splits entries that list several expressions, and takes their names off. */
  public static List<SelectItem> of(List<SqlText> select) {
    List<SelectItem> items = new ArrayList<>();
    for (SqlText entry : select) {
      List<SqlToken> tokens = SqlToken.scan(entry.text());
      int start = 0;
      for (int i = 0; i <= tokens.size(); i++) {
        if (i == tokens.size() || (tokens.get(i).is(",") && tokens.get(i).depth() == 0)) {
          items.add(item(entry, tokens.subList(start, i)));
          start = i + 1;
        }
      }
    }
    return items;
  }

  private static SelectItem item(SqlText entry, List<SqlToken> tokens) {
    int count = tokens.size();
    if (count == 0) {
      throw new UserException("select has an empty entry").at(entry.place());
    }
    SqlToken last = tokens.get(count - 1);
    boolean named =
        count > 2 && tokens.get(count - 2).is("AS", ")") && last.isName() && !last.is("END");
    int end = !named ? count - 1 : tokens.get(count - 2).is("AS") ? count - 3 : count - 2;
    String text = entry.text().substring(tokens.get(0).start(), tokens.get(end).end());
    return new SelectItem(new SqlText(text, entry.place()), named ? last.text() : null);
  }

  public boolean isEverything() {
    return expression.text().equals("*");
  }

  /** The entry as a column's name, which it is if the table has such a column. */
  public String bareName() {
    List<SqlToken> tokens = SqlToken.scan(expression.text());
    return tokens.size() == 1 && tokens.get(0).isName() ? tokens.get(0).text() : expression.text();
  }

  /** Whether the entry is one name, and so nothing to compute. */
  public boolean isName() {
    List<SqlToken> tokens = SqlToken.scan(expression.text());
    return tokens.size() == 1 && tokens.get(0).isName();
  }

  /** The name of the result's column. */
  public String name() {
    return alias != null ? alias : bareName();
  }
}
