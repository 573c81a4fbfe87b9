/**
 * Resampling: rows gathered into buckets of time and aggregated, by one set of rules for tables
 * that end and for event-time streams.
 */
@NullMarked
package dev.tenon.operators.resample;

import org.jspecify.annotations.NullMarked;
