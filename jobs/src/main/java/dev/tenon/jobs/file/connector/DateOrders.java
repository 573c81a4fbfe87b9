package dev.tenon.jobs.file.connector;

import dev.tenon.jobs.file.FileInput;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lets the dates of one input settle the order of day and month in the same column of another. */
final class DateOrders {
  private final Collection<List<FileInput>> inputs;
  private final Map<String, Set<Boolean>> shown = new HashMap<>();

  DateOrders(Collection<List<FileInput>> inputs) {
    this.inputs = inputs;
  }

  /** Null if no input shows the order, or if two disagree. */
  synchronized @Nullable Boolean dayFirst(String column) {
    Set<Boolean> orders =
        shown.computeIfAbsent(
            column,
            name ->
                inputs.stream()
                    .flatMap(List::stream)
                    .map(input -> input.types().dayFirst(name))
                    .filter(Objects::nonNull)
                    .collect(Collectors.toSet()));
    return orders.size() == 1 ? orders.iterator().next() : null;
  }
}
