/**
 * Tables that end: rows that travel in packed blocks, and the shuffling and sorting of those
 * blocks.
 */
@NullMarked
package dev.tenon.operators.batch;

import org.jspecify.annotations.NullMarked;
