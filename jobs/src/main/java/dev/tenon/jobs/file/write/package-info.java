/** Stages an output's rows in a scratch directory, and puts them in place. */
@NullMarked
package dev.tenon.jobs.file.write;

import org.jspecify.annotations.NullMarked;
