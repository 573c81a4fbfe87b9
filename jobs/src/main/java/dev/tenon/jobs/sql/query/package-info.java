/** A {@code sql} table, run by Flink SQL in a batch or a live job. */
@NullMarked
package dev.tenon.jobs.sql.query;

import org.jspecify.annotations.NullMarked;
