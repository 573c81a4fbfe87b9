package dev.tenon.schemas;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** The columns of a table, which are found by name in constant time, since there may be 20,000. */
final class ColumnList extends AbstractList<Column> implements RandomAccess, Serializable {
  private static final long serialVersionUID = 1L;
  private static final int NONE = -1;

  private final List<Column> columns;
  private final transient List<String> names;
  private final transient Map<String, Integer> exact = new HashMap<>();
  private transient volatile @Nullable Map<String, Integer> alike;

  /** Refuses a name that repeats. */
  ColumnList(String label, List<Column> columns) {
    this.columns = List.copyOf(columns);
    this.names = columns.stream().map(Column::name).toList();
    for (String name : names) {
      if (exact.put(name, exact.size()) != null) {
        throw new UserException(label + " has two columns named " + UserException.quote(name));
      }
    }
  }

  @Override
  public Column get(int position) {
    return columns.get(position);
  }

  @Override
  public int size() {
    return columns.size();
  }

  List<String> names() {
    return names;
  }

  /** As {@link TableSchema#find}, but negative for none. */
  int find(String name) {
    Integer position = exact.get(name);
    return position != null ? position : alike().getOrDefault(TableSchema.folded(name), NONE);
  }

  private Map<String, Integer> alike() {
    Map<String, Integer> known = alike;
    if (known == null) {
      known = new HashMap<>();
      for (int position = 0; position < names.size(); position++) {
        known.merge(TableSchema.folded(names.get(position)), position, (one, other) -> NONE);
      }
      alike = known;
    }
    return known;
  }

  /** A schema that is read back builds the maps again. */
  private Object writeReplace() {
    return columns;
  }
}
