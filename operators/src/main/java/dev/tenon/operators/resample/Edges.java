package dev.tenon.operators.resample;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;

/** Where buckets begin and end. A zoneless time counts as one in UTC. */
sealed interface Edges extends Serializable permits FixedEdges, CalendarEdges {
  /** The last edge at or before a time. */
  Instant atOrBefore(Instant time);

  /** The edge that follows an edge. */
  Instant after(Instant edge);

  /** No bucket is longer. */
  Duration longest();

  /** Whether every edge is a whole number of a unit after the epoch. The unit divides a day. */
  boolean areMultiplesOf(Duration unit);
}
