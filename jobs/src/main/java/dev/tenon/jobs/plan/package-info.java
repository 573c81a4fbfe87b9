/** Turns a checked pipeline into a Flink job, and into the plan that users read. */
@NullMarked
package dev.tenon.jobs.plan;

import org.jspecify.annotations.NullMarked;
