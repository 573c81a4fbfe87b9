/**
 * Immutable descriptions of joins and the other steps, shared by the library and pipeline files.
 */
@NullMarked
package dev.tenon.schemas.spec;

import org.jspecify.annotations.NullMarked;
