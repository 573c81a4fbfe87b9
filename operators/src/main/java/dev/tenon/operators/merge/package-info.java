/**
 * Joins of many tables on a unique key. Each row is shuffled once, and each task then runs the
 * whole tree of pairwise joins over its range of keys.
 */
@NullMarked
package dev.tenon.operators.merge;

import org.jspecify.annotations.NullMarked;
