/** Blocks of columns with their positions and keys, and the way between those and single rows. */
@NullMarked
package dev.tenon.operators.batch.block;

import org.jspecify.annotations.NullMarked;
