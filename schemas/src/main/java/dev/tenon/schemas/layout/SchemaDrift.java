package dev.tenon.schemas.layout;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.values.TypeFamily;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says how the inputs of a concatenation differ from the first, in columns or types. */
public final class SchemaDrift {
  private static final int MOST_LISTED = 5;

  private SchemaDrift() {}

  /** One line for each way of differing. Text that nothing gave a type differs in none. */
  public static List<String> describe(List<TableSchema> inputs) {
    TableSchema first = inputs.get(0);
    Map<String, List<String>> labels = new LinkedHashMap<>();
    for (TableSchema other : inputs) {
      String how = first.series() == null ? differences(first, other) : "";
      if (!how.isEmpty()) {
        labels.computeIfAbsent(how, none -> new ArrayList<>()).add(other.label());
      }
    }
    List<String> lines = new ArrayList<>();
    labels.entrySet().stream()
        .limit(MOST_LISTED)
        .forEach(
            way ->
                lines.add(
                    "%s differ%s from %s: %s"
                        .formatted(
                            listed(way.getValue()),
                            way.getValue().size() == 1 ? "s" : "",
                            first.label(),
                            way.getKey())));
    if (labels.size() > MOST_LISTED) {
      lines.add(
          "other inputs differ in %d more ways; --report lists the columns of each"
              .formatted(labels.size() - MOST_LISTED));
    }
    return lines;
  }

  private static String differences(TableSchema first, TableSchema other) {
    ColumnUnion lineup = new ColumnUnion();
    lineup.place(first.names());
    int[] places = lineup.place(other.names());
    Set<String> lacks = new LinkedHashSet<>(first.names());
    List<String> adds = new ArrayList<>();
    List<String> retypes = new ArrayList<>();
    for (int i = 0; i < places.length; i++) {
      Column own = other.column(i);
      if (places[i] >= first.width()) {
        adds.add(own.name());
        continue;
      }
      Column usual = first.column(places[i]);
      lacks.remove(usual.name());
      if (hasType(own) && hasType(usual) && !own.typeName().equals(usual.typeName())) {
        retypes.add("%s as %s and not %s".formatted(own.name(), own.typeName(), usual.typeName()));
      }
    }
    return Stream.of(
            Map.entry("adds ", adds),
            Map.entry("lacks ", List.copyOf(lacks)),
            Map.entry("has ", retypes))
        .filter(part -> !part.getValue().isEmpty())
        .map(part -> part.getKey() + listed(part.getValue()))
        .collect(Collectors.joining("; "));
  }

  private static boolean hasType(Column column) {
    return !column.is(TextForm.Kind.UNREAD) && !TypeFamily.isEmpty(column);
  }

  private static String listed(List<String> items) {
    return items.size() <= MOST_LISTED
        ? String.join(", ", items)
        : String.join(", ", items.subList(0, MOST_LISTED))
            + " and "
            + (items.size() - MOST_LISTED)
            + " more";
  }
}
