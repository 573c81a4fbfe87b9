package dev.tenon.schemas.syntax;

import dev.tenon.schemas.spec.Aggregate;
import java.util.ArrayList;
import java.util.List;

/** Reads the key {@code aggregate}. */
public final class AggregateKeys {
  public static final OptionKey AGGREGATE =
      OptionKey.of(
          "aggregate",
          OptionKey.Shape.PAIRS,
          "NAME=mean(COL)",
          "Result columns: sum, mean, min, max, count, first or last of a column, or wmean(COL, WEIGHT).");

  private AggregateKeys() {}

  /** The aggregates in the order written. The key must be there. */
  public static List<Aggregate> read(Section keys) {
    return rejoined(keys.value("aggregate")).mapping().stream()
        .map(entry -> entry.value().scalar().as(call -> Aggregate.parse(entry.key(), call)))
        .toList();
  }

  /** YAML cuts <code>{vwap: wmean(px, size)}</code> at the comma, and makes a key of the rest. */
  private static OptionValue rejoined(OptionValue mapping) {
    if (!(mapping instanceof OptionValue.Entries written)) {
      return mapping;
    }
    List<OptionValue.Entry> whole = new ArrayList<>();
    for (OptionValue.Entry entry : written.entries()) {
      int last = whole.size() - 1;
      if (last >= 0
          && entry.key().endsWith(")")
          && entry.value() instanceof OptionValue.Scalar nothing
          && nothing.text() == null
          && whole.get(last).value() instanceof OptionValue.Scalar start) {
        OptionValue call = new OptionValue.Scalar(start.text() + ", " + entry.key(), start.place());
        whole.set(
            last, new OptionValue.Entry(whole.get(last).key(), whole.get(last).place(), call));
      } else {
        whole.add(entry);
      }
    }
    return new OptionValue.Entries(whole, mapping.place());
  }
}
