/** Maps Avro schemas to columns and back, and moves rows to and from Avro's binary encoding. */
@NullMarked
package dev.tenon.schemas.avro;

import org.jspecify.annotations.NullMarked;
