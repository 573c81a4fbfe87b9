/**
 * The checked pipeline value, and its reading from YAML. Command-line flags build the same value.
 */
@NullMarked
package dev.tenon.jobs.pipeline;

import org.jspecify.annotations.NullMarked;
