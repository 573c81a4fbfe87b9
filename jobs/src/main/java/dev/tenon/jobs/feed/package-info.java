/** Writes rows to the topic of a pipeline's table, in the format that the table is read in. */
@NullMarked
package dev.tenon.jobs.feed;

import org.jspecify.annotations.NullMarked;
