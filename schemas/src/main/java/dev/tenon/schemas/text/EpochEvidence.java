package dev.tenon.schemas.text;

import dev.tenon.schemas.EpochUnit;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether a column's numbers look like counts from 1970, and in which units. */
public final class EpochEvidence implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * The first value in one unit.
   *
   * @param at where it is, as its reader numbers places
   */
  public record Example(EpochUnit unit, long count, long at) implements Serializable {}

  private final @Nullable Example[] first = new Example[EpochUnit.values().length];
  private boolean ruledOut;

  /** Adds a value. Zero and less, which often stand for no time, say nothing. */
  public void add(long count, long at) {
    if (!ruledOut && count > 0) {
      EpochUnit unit = Epochs.unitOf(count);
      if (unit == null) {
        ruledOut = true;
      } else if (first[unit.ordinal()] == null) {
        first[unit.ordinal()] = new Example(unit, count, at);
      }
    }
  }

  /** Whether a value was no such count, so that more need not be read. */
  public boolean isRuledOut() {
    return ruledOut;
  }

  public void merge(EpochEvidence other) {
    ruledOut |= other.ruledOut;
    for (int i = 0; i < first.length; i++) {
      Example own = first[i];
      Example theirs = other.first[i];
      first[i] = own == null || (theirs != null && theirs.at < own.at) ? theirs : own;
    }
  }

  /** One for each unit, in the column's order; none if the numbers are not such counts. */
  public List<Example> examples() {
    return Arrays.stream(first)
        .filter(example -> example != null && !ruledOut)
        .sorted(Comparator.comparingLong(Example::at))
        .toList();
  }
}
