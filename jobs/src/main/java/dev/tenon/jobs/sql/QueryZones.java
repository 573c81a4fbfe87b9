package dev.tenon.jobs.sql;

import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Time zones as Flink SQL takes them. */
final class QueryZones {
  private QueryZones() {}

  /** Flink wants GMT+01:00 for the offset +01:00. */
  static ZoneId forFlink(@Nullable ZoneId zone) {
    ZoneId plain = zone == null ? ZoneOffset.UTC : zone.normalized();
    return plain instanceof ZoneOffset offset ? ZoneId.ofOffset("GMT", offset) : plain;
  }
}
