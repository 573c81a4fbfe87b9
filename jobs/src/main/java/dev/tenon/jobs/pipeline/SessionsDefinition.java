package dev.tenon.jobs.pipeline;

import java.time.Duration;
import java.util.List;

/**
 * The tables that sessions may join to, and how they talk to the job.
 *
 * @param place where the section is, as {@code file:line:column}
 * @param format {@link RecordFormat#JSON} or {@link RecordFormat#AVRO}
 */
public record SessionsDefinition(
    String place, List<String> joinable, RecordFormat format, Duration expireAfter) {}
