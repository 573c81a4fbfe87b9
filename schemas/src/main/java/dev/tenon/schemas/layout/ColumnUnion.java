package dev.tenon.schemas.layout;

import dev.tenon.schemas.TableSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Lines the columns of several inputs up by name, in the order first seen. A name that matches none
 * exactly joins the only one that is {@linkplain TableSchema#alike like it}, unless its own input
 * has two such spellings.
 */
public final class ColumnUnion {
  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, List<Integer>> alike = new HashMap<>();

  /** Adds an input, and returns the column of each of its names. */
  public int[] place(List<String> own) {
    Map<String, Long> spellings =
        own.stream().collect(Collectors.groupingBy(TableSchema::folded, Collectors.counting()));
    return own.stream()
        .mapToInt(name -> exact.containsKey(name) ? exact.get(name) : place(name, spellings))
        .toArray();
  }

  private int place(String name, Map<String, Long> spellings) {
    String folded = TableSchema.folded(name);
    List<Integer> columns = alike.computeIfAbsent(folded, key -> new ArrayList<>());
    if (columns.size() == 1 && spellings.getOrDefault(folded, 0L) == 1) {
      return columns.get(0);
    }
    columns.add(names.size());
    exact.put(name, names.size());
    names.add(name);
    return names.size() - 1;
  }

  /** The columns so far, spelt as they were first seen. */
  public List<String> names() {
    return Collections.unmodifiableList(names);
  }
}
