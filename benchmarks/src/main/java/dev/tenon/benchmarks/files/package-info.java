/** Joins of files, timed as whole processes beside DuckDB and Flink SQL. */
@NullMarked
package dev.tenon.benchmarks.files;

import org.jspecify.annotations.NullMarked;
