/**
 * What every kind of step must answer, and what a planner gives it. Flags, pipelines and the
 * library all build their jobs through these types.
 */
@NullMarked
package dev.tenon.operators.plan;

import org.jspecify.annotations.NullMarked;
