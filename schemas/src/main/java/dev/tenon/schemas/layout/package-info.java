/** Which columns a step's result has, what they are called, and where their values come from. */
@NullMarked
package dev.tenon.schemas.layout;

import org.jspecify.annotations.NullMarked;
