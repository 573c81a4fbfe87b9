/** Sends batches of columns to tasks, by the hash or the range of a key. */
@NullMarked
package dev.tenon.operators.batch.shuffle;

import org.jspecify.annotations.NullMarked;
