/** What users say about topics to read and write, and how they write it. */
@NullMarked
package dev.tenon.jobs.kafka.options;

import org.jspecify.annotations.NullMarked;
