/**
 * What the event-time operators stand on: rows packed into blocks by shard, a queue in time order
 * and a map by key that both reach keyed state as pages, and the progress of time over the inputs.
 */
@NullMarked
package dev.tenon.operators.timeline;

import org.jspecify.annotations.NullMarked;
