/** Flink SQL in a pipeline: where, select and sql. Only these load Flink's planner. */
@NullMarked
package dev.tenon.jobs.sql;

import org.jspecify.annotations.NullMarked;
