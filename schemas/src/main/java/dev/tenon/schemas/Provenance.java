package dev.tenon.schemas;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a column's file says about it beyond its type. No step reads it: it goes along with values
 * that only pass through, so that they are written as they were read.
 *
 * @param pandasType the dtype, where pandas has several for the type, such as {@code Int64}
 */
public record Provenance(Provenance.@Nullable Form form, @Nullable String pandasType)
    implements Serializable {
  public static final Provenance NONE = new Provenance(null, null);

  /** A type that Flink does not have. */
  public sealed interface Form extends Serializable {}

  /** Whole numbers that are held in the next wider type. */
  public record Unsigned(int bits) implements Form {}

  /** Lengths of time that are held as their counts. */
  public record Elapsed(EpochUnit unit) implements Form {}

  /** Instants whose zone has no calendar here, such as {@code +01:00}. */
  public record ShownIn(String zone) implements Form {}

  /**
   * Texts from a list.
   *
   * @param values in their order, also those that no row has; empty if they are not known
   * @param metadata that of Arrow's field, by which Polars tells an enum
   */
  public record Categories(List<String> values, boolean ordered, Map<String, String> metadata)
      implements Form {}

  /** Parquet's types of a fixed length: a UUID is held as text, and an interval as its bytes. */
  public enum Fixed implements Form {
    UUID(16),
    INTERVAL(12);

    private final int length;

    Fixed(int length) {
      this.length = length;
    }

    public int length() {
      return length;
    }
  }

  /** What holds for a column that has the values of both. */
  public Provenance common(Provenance other) {
    Form both = Objects.equals(form, other.form) ? form : null;
    if (both == null
        && form instanceof Categories mine
        && other.form instanceof Categories theirs) {
      both =
          new Categories(
              Stream.concat(mine.values.stream(), theirs.values.stream()).distinct().toList(),
              false,
              Map.of());
    }
    return new Provenance(both, Objects.equals(pandasType, other.pandasType) ? pandasType : null);
  }
}
