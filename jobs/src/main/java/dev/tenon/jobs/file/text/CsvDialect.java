package dev.tenon.jobs.file.text;

import java.io.Serializable;

/**
 * How a file separates its fields.
 *
 * @param spaced whether a space follows each separator
 * @param quoting false if a quote is a character like any other, as in some tab-separated files
 */
record CsvDialect(char delimiter, boolean spaced, boolean quoting) implements Serializable {}
