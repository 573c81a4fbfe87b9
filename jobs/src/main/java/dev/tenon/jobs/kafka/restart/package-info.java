/**
 * Compares a live job's topics with its stored state, and decides how reading and writing go on.
 */
@NullMarked
package dev.tenon.jobs.kafka.restart;

import org.jspecify.annotations.NullMarked;
