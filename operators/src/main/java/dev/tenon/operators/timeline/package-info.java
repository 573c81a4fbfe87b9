/**
 * What the event-time operators stand on: rows packed into blocks by shard, the progress of time
 * over the inputs, and replays.
 */
@NullMarked
package dev.tenon.operators.timeline;

import org.jspecify.annotations.NullMarked;
