package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.pipeline.Silence;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/**
 * How a table's event time moves.
 *
 * @param watermarkGroups for each step that goes by this table's time, all the tables whose time it
 *     goes by, each with the zone of its clock
 */
public record Timing(Duration lateness, Silence silence, List<Map<String, ZoneId>> watermarkGroups)
    implements Serializable {}
