package dev.tenon.jobs.pipeline;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The part of a source that is read. Times are the user's text.
 *
 * @param asOf the time at which the table is taken as it stood
 */
public record SourceFilter(
    @Nullable TimeRange timeRange, @Nullable RowRange rowRange, @Nullable String asOf)
    implements Serializable {
  public static final SourceFilter NONE = new SourceFilter(null, null, null);

  /** Both ends are included; a null end is open. */
  public record TimeRange(@Nullable String first, @Nullable String last) implements Serializable {}

  /** Rows count from 0, and {@code end} is not included. */
  public record RowRange(long start, long end) implements Serializable {}
}
