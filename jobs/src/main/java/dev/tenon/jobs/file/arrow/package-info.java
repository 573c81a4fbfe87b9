/** Arrow's IPC format, as a file (also called Feather) or as a stream. */
@NullMarked
package dev.tenon.jobs.file.arrow;

import org.jspecify.annotations.NullMarked;
