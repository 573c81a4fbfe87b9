package dev.tenon.jobs.kafka.source.time;

import dev.tenon.jobs.pipeline.IdleTimeouts;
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
public record WatermarkSettings(
    Duration lateness, IdleTimeouts silence, List<Map<String, ZoneId>> watermarkGroups)
    implements Serializable {}
