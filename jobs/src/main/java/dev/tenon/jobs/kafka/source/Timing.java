package dev.tenon.jobs.kafka.source;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a table's event time moves.
 *
 * @param idleAfter null for never
 * @param circles for each step that goes by this table's time, all the tables whose time it goes by
 */
public record Timing(Duration lateness, @Nullable Duration idleAfter, List<Set<String>> circles)
    implements Serializable {}
