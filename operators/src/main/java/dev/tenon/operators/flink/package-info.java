/** The uses of Flink's internal classes that a new Flink release is likely to break. */
@NullMarked
package dev.tenon.operators.flink;

import org.jspecify.annotations.NullMarked;
