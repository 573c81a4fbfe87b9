/** A real Kafka broker inside this process, for development, the demo and tests. */
@NullMarked
package dev.tenon.jobs.broker;

import org.jspecify.annotations.NullMarked;
