/**
 * The join of each left row to the right rows in a window of time around it, as pairs or as
 * aggregates.
 */
@NullMarked
package dev.tenon.operators.window;

import org.jspecify.annotations.NullMarked;
