package dev.tenon.jobs.file.infer;

import dev.tenon.jobs.file.discover.InputPart;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.layout.ColumnUnion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lines up the columns of an input's files by name: the files' own in first-seen order, and then
 * the folders'.
 */
public final class PartLayout {
  private final List<InputPart> parts;
  private final ColumnUnion lineup = new ColumnUnion();
  private final List<Map<Integer, Integer>> fields = new ArrayList<>();
  private final List<Map<Integer, String>> folders = new ArrayList<>();

  public PartLayout(List<InputPart> parts) {
    this.parts = parts;
    Map<List<String>, Map<Integer, Integer>> known = new HashMap<>();
    for (InputPart part : parts) {
      fields.add(known.computeIfAbsent(part.schema().names(), this::place));
    }
    for (int i = 0; i < parts.size(); i++) {
      List<String> values = List.copyOf(parts.get(i).folders().values());
      Map<Integer, String> columns = new HashMap<>();
      place(List.copyOf(parts.get(i).folders().keySet()))
          .forEach((column, folder) -> columns.put(column, values.get(folder)));
      columns.keySet().removeIf(fields.get(i)::containsKey);
      folders.add(columns);
    }
  }

  /** For each column that these names fill, which of them it is. */
  private Map<Integer, Integer> place(List<String> own) {
    int[] columns = lineup.place(own);
    return IntStream.range(0, columns.length)
        .boxed()
        .collect(Collectors.toMap(i -> columns[i], i -> i));
  }

  public List<InputPart> parts() {
    return parts;
  }

  public List<String> names() {
    return lineup.names();
  }

  /** Where a part's file has a column, or -1. */
  public int field(int part, int column) {
    return fields.get(part).getOrDefault(column, -1);
  }

  /** The column as a part's file has it, if it does. */
  @Nullable Column own(int part, int column) {
    int field = field(part, column);
    return field < 0 ? null : parts.get(part).columns().get(field);
  }

  /** The value that a folder gives a column in a part, if one does. */
  public @Nullable String folder(int part, int column) {
    String value = folders.get(part).get(column);
    return value == null || value.isEmpty() ? null : value;
  }
}
