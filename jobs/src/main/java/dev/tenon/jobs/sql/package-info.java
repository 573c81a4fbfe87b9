/**
 * What expressions, queries and connectors share of Flink SQL: the planner's set-up, mends to what
 * it gets wrong, and its errors. Only these packages load the planner.
 */
@NullMarked
package dev.tenon.jobs.sql;

import org.jspecify.annotations.NullMarked;
