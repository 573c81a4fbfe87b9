package dev.tenon.jobs.kafka.connector;

import dev.tenon.jobs.kafka.source.TopicExtent;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * A topic that a live job reads; see {@link TopicExtent#of}.
 *
 * @param expires whether its records cease to matter with age, so that those left will do
 */
public record ReadTopic(
    String topic, @Nullable String start, @Nullable ZoneId zone, boolean expires) {}
