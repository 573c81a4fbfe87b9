/** Tables that end, as a step takes them: streams of blocks, or scans that it reads itself. */
@NullMarked
package dev.tenon.operators.batch;

import org.jspecify.annotations.NullMarked;
