/** Lines up the columns of an input's files, and finds the types that fit their values. */
@NullMarked
package dev.tenon.jobs.file.infer;

import org.jspecify.annotations.NullMarked;
