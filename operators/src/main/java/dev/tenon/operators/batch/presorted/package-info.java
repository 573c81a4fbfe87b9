/**
 * Sweeps inputs that are already in the order of a sort key, without a shuffle or a sort. The order
 * is a guess that is checked while reading.
 */
@NullMarked
package dev.tenon.operators.batch.presorted;

import org.jspecify.annotations.NullMarked;
