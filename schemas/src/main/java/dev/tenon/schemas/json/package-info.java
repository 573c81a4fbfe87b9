/** Reads JSON into typed values, exactly or not at all. */
@NullMarked
package dev.tenon.schemas.json;

import org.jspecify.annotations.NullMarked;
