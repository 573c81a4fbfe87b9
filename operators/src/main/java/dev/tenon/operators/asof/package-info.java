/**
 * The as-of join: its rules, and the batch operator, streaming operator and SQL function that drive
 * them.
 */
@NullMarked
package dev.tenon.operators.asof;

import org.jspecify.annotations.NullMarked;
