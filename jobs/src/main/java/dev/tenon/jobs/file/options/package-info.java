/** What users say about files to read and write, and how they write it. */
@NullMarked
package dev.tenon.jobs.file.options;

import org.jspecify.annotations.NullMarked;
