/** The text formats: CSV, TSV and JSON Lines, plain or gzipped. */
@NullMarked
package dev.tenon.jobs.file.text;

import org.jspecify.annotations.NullMarked;
