/** A long run with many kills, which checks that outputs stay exact and that nothing grows. */
@NullMarked
package dev.tenon.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
