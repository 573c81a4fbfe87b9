/**
 * What every operator shares: putting binary rows together, serializing records and counting them.
 */
@NullMarked
package dev.tenon.operators.rows;

import org.jspecify.annotations.NullMarked;
