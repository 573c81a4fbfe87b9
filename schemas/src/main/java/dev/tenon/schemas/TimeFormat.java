package dev.tenon.schemas;

import java.io.Serializable;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How to read the times of one column.
 *
 * @param pattern a pattern that the user gave, or null for the common spellings
 * @param dayFirst whether 03/02/2024 is in February
 * @param zone where a time without a zone is, in a column of instants
 */
public record TimeFormat(@Nullable String pattern, boolean dayFirst, @Nullable ZoneId zone)
    implements Serializable {
  /** Reads dates that start with the year, and any others month first. */
  public static final TimeFormat YEAR_FIRST = new TimeFormat(null, false, null);

  public static final TimeFormat DAY_FIRST = new TimeFormat(null, true, null);
}
