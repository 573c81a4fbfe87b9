/** Tables that end, appended to each other with their columns lined up. */
@NullMarked
package dev.tenon.operators.concat;

import org.jspecify.annotations.NullMarked;
