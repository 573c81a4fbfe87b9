/**
 * The backward as-of join of files that are in order of time, or nearly: each task walks one range
 * of time on both sides, and nothing is shuffled or sorted.
 */
@NullMarked
package dev.tenon.operators.asof.ordered;

import org.jspecify.annotations.NullMarked;
