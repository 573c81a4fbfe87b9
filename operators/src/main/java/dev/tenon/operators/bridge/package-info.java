/**
 * The one bridge between Tenon's tables and Flink's streams and tables, for the library, queries
 * and Flink SQL connectors alike.
 */
@NullMarked
package dev.tenon.operators.bridge;

import org.jspecify.annotations.NullMarked;
