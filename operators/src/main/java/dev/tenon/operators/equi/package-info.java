/**
 * Joins of two tables that end, on equal keys: one side is held in a hash table, and the other
 * streams past it.
 */
@NullMarked
package dev.tenon.operators.equi;

import org.jspecify.annotations.NullMarked;
