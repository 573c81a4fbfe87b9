/**
 * The aggregates that {@code resample}, {@code group} and {@code window} share. They are exact, so
 * no order of adding, merging or removing rows changes a result.
 */
@NullMarked
package dev.tenon.operators.aggregate;

import org.jspecify.annotations.NullMarked;
