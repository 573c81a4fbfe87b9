/** Starting, watching and stopping a pipeline that does not end. */
@NullMarked
package dev.tenon.jobs.live;

import org.jspecify.annotations.NullMarked;
