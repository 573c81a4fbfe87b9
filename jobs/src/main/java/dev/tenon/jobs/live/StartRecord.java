package dev.tenon.jobs.live;

import dev.tenon.jobs.kafka.sink.TopicOutput;
import java.util.Map;

/**
 * What a start decided, for the next one if it is killed before its first checkpoint.
 *
 * @param fresh whether it began without state, so that earlier runs no longer count
 * @param parts by name, with the offsets at which they begin
 * @param claims by topic id, the outputs that it may have changed without a checkpoint
 */
record StartRecord(
    boolean fresh, Map<String, Lineage.Part> parts, Map<String, TopicOutput.Course> claims) {
  static final StartRecord NONE = new StartRecord(false, Map.of(), Map.of());
}
