/**
 * Fits the operators that Flink's planner makes into a live job, so that a row on which one fails,
 * or which one drops as late, is a reject. This leans on Flink's internals, and is what to check
 * first at a new version of Flink.
 */
@NullMarked
package dev.tenon.operators.flink.sql;

import org.jspecify.annotations.NullMarked;
