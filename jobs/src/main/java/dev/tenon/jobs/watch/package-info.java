/** Shows changing rows to a person: a topic's, or a session's, as a grid that updates in place. */
@NullMarked
package dev.tenon.jobs.watch;

import org.jspecify.annotations.NullMarked;
