/**
 * What steps over changing tables share: the shuffle by an encoded key, cached keyed state, and the
 * current row of each key.
 */
@NullMarked
package dev.tenon.operators.live.keyed;

import org.jspecify.annotations.NullMarked;
