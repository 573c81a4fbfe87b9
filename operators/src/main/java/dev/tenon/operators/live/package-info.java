/** Tables that go on: the changes that flow between streaming operators, and the rows set aside. */
@NullMarked
package dev.tenon.operators.live;

import org.jspecify.annotations.NullMarked;
