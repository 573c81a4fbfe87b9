/**
 * Live equi-joins. A view has three stages: Route follows each row from one join key to the next,
 * Match keeps both sides by join key and makes the joined rows, and Resolve puts in order what
 * different join keys say about one result row.
 */
@NullMarked
package dev.tenon.operators.view;

import org.jspecify.annotations.NullMarked;
