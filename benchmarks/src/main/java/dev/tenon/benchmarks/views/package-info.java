/** Views and session joins, fed by a generator and read by a sink that only checks them. */
@NullMarked
package dev.tenon.benchmarks.views;

import org.jspecify.annotations.NullMarked;
