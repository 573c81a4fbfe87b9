/** What a file format has to provide, and the files that it works on. */
@NullMarked
package dev.tenon.jobs.file.format;

import org.jspecify.annotations.NullMarked;
