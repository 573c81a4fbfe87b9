/** Table schemas, the columns that a join produces, and the errors and limits that users meet. */
@NullMarked
package dev.tenon.schemas;

import org.jspecify.annotations.NullMarked;
