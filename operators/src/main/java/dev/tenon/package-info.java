/**
 * Tenon as a library: {@link dev.tenon.Tenon} has the operations, and {@link dev.tenon.RowStream}
 * carries their inputs and results to and from Flink's DataStream and Table APIs.
 */
@NullMarked
package dev.tenon;

import org.jspecify.annotations.NullMarked;
