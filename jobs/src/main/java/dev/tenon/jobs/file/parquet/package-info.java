/**
 * Parquet files and their pandas metadata. Nothing here is loaded by a run that has no Parquet
 * file.
 */
@NullMarked
package dev.tenon.jobs.file.parquet;

import org.jspecify.annotations.NullMarked;
