/**
 * What a timeline operator keeps for each shard: queued events, maps and series, packed into pages
 * of state.
 */
@NullMarked
package dev.tenon.operators.timeline.store;

import org.jspecify.annotations.NullMarked;
