/**
 * A live table as a topic: delivery in transactions or at once, and what a crash leaves to put
 * right.
 */
@NullMarked
package dev.tenon.jobs.kafka.sink;

import org.jspecify.annotations.NullMarked;
