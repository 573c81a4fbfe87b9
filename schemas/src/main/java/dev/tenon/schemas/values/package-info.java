/**
 * The rules for values: how they are read, printed, compared and widened, and how keys become
 * bytes.
 */
@NullMarked
package dev.tenon.schemas.values;

import org.jspecify.annotations.NullMarked;
