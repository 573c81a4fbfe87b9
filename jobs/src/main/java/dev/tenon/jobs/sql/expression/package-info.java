/**
 * A table's {@code where} and {@code select}, compiled by Flink's planner and run by Tenon's
 * operators.
 */
@NullMarked
package dev.tenon.jobs.sql.expression;

import org.jspecify.annotations.NullMarked;
