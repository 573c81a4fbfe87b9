/** Reading numbers and times as people write them, and finding the type that fits a text column. */
@NullMarked
package dev.tenon.schemas.text;

import org.jspecify.annotations.NullMarked;
