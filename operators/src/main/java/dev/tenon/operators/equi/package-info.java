/**
 * Joins of two tables that end, on equal keys: the build side is held in a hash table, and the
 * probe side streams past it.
 */
@NullMarked
package dev.tenon.operators.equi;

import org.jspecify.annotations.NullMarked;
