/**
 * The interface between the planners and every source and output, and what a connector is given to
 * plan with.
 */
@NullMarked
package dev.tenon.jobs.connector;

import org.jspecify.annotations.NullMarked;
