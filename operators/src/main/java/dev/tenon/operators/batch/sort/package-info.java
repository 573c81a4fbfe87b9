/** Sorts shuffled batches by their keys, however many there are, and hands them to a sweep. */
@NullMarked
package dev.tenon.operators.batch.sort;

import org.jspecify.annotations.NullMarked;
