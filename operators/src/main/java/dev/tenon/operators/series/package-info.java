/**
 * What the joins in time share: the line on which they measure, and the right rows of one key in
 * order along it.
 */
@NullMarked
package dev.tenon.operators.series;

import org.jspecify.annotations.NullMarked;
