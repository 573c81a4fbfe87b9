/**
 * Grouping: one row of aggregates for each group, over a table that ends, a log or a changing
 * table.
 */
@NullMarked
package dev.tenon.operators.group;

import org.jspecify.annotations.NullMarked;
