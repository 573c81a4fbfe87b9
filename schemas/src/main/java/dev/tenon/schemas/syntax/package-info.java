/** The keys that users write as flags or in a pipeline file, and the reading of their values. */
@NullMarked
package dev.tenon.schemas.syntax;

import org.jspecify.annotations.NullMarked;
