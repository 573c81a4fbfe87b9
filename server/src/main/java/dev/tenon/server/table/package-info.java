/**
 * Tables kept in memory, and their rows in the order and under the filters that viewers ask for.
 */
@NullMarked
package dev.tenon.server.table;

import org.jspecify.annotations.NullMarked;
