/** Tables and outputs that go through a Flink SQL connector on the class path. */
@NullMarked
package dev.tenon.jobs.sql.connector;

import org.jspecify.annotations.NullMarked;
