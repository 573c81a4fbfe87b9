/** The view server under many viewers of a large, ticking table. */
@NullMarked
package dev.tenon.benchmarks.serve;

import org.jspecify.annotations.NullMarked;
