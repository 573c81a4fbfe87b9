/**
 * Running a pipeline that does not end: its stored state, what an edit or a crash asks of a
 * restart, and stopping.
 */
@NullMarked
package dev.tenon.jobs.live;

import org.jspecify.annotations.NullMarked;
