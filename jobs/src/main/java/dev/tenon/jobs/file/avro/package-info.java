/** Avro container files, in and out. */
@NullMarked
package dev.tenon.jobs.file.avro;

import org.jspecify.annotations.NullMarked;
