package dev.tenon.jobs.kafka.source;

import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a table's event time moves.
 *
 * @param idleAfter null for never
 * @param circles for each step that goes by this table's time, all the tables whose time it goes
 *     by, each with the zone of its clock
 */
public record Timing(
    Duration lateness, @Nullable Duration idleAfter, List<Map<String, ZoneId>> circles)
    implements Serializable {}
