/**
 * Tables that end, inside a job that does not: made by a batch job at each start, then read as
 * changes.
 */
@NullMarked
package dev.tenon.jobs.staged;

import org.jspecify.annotations.NullMarked;
