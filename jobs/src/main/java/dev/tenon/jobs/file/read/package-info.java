/** Plans an input's pieces, and reads them in the tasks of a Flink source. */
@NullMarked
package dev.tenon.jobs.file.read;

import org.jspecify.annotations.NullMarked;
