/** Files as the planners see them. */
@NullMarked
package dev.tenon.jobs.file.connector;

import org.jspecify.annotations.NullMarked;
