/** Finds the files that a path stands for, and opens each in its format. */
@NullMarked
package dev.tenon.jobs.file.discover;

import org.jspecify.annotations.NullMarked;
