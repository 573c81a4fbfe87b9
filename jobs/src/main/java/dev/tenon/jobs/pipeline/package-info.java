/** The checked pipeline value, which YAML and command-line flags both build. */
@NullMarked
package dev.tenon.jobs.pipeline;

import org.jspecify.annotations.NullMarked;
