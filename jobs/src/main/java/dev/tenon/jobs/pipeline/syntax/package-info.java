/** How users write a pipeline: the keys, and their reading from a YAML file or from flags. */
@NullMarked
package dev.tenon.jobs.pipeline.syntax;

import org.jspecify.annotations.NullMarked;
