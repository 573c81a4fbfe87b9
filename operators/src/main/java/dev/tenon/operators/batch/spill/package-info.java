/** Where a task keeps what it cannot pass on yet: managed memory, and then a temporary file. */
@NullMarked
package dev.tenon.operators.batch.spill;

import org.jspecify.annotations.NullMarked;
