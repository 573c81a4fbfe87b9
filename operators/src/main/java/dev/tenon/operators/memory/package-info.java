/** How the Java heap of a process is divided. Flink accounts for managed memory itself. */
@NullMarked
package dev.tenon.operators.memory;

import org.jspecify.annotations.NullMarked;
