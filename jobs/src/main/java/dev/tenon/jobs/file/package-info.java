/**
 * Tables in files: finding and typing inputs, the one source that reads them, and outputs that
 * appear whole or not at all.
 */
@NullMarked
package dev.tenon.jobs.file;

import org.jspecify.annotations.NullMarked;
