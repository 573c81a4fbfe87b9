/**
 * The streaming as-of join beside Flink SQL's temporal join, from a generator to a sink that only
 * counts.
 */
@NullMarked
package dev.tenon.benchmarks.asof;

import org.jspecify.annotations.NullMarked;
