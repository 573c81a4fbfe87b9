/**
 * Topics in a job that ends: a topic as it stood at some time, and a result written in one
 * transaction.
 */
@NullMarked
package dev.tenon.jobs.kafka.batch;

import org.jspecify.annotations.NullMarked;
