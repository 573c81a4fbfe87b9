/** Runs each contender as a process of its own, takes medians, and shows the ratios. */
@NullMarked
package dev.tenon.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
