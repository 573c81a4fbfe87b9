/** A live job's state directory, and what becomes of each of its parts when it starts again. */
@NullMarked
package dev.tenon.jobs.recovery;

import org.jspecify.annotations.NullMarked;
