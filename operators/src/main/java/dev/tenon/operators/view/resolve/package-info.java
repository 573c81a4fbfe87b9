/**
 * A view's last stage, which turns the events of all join keys into one net change for each result
 * row.
 */
@NullMarked
package dev.tenon.operators.view.resolve;

import org.jspecify.annotations.NullMarked;
