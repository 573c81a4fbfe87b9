/** Running a pipeline that ends: progress, the closing summary and the report. */
@NullMarked
package dev.tenon.jobs.batch;

import org.jspecify.annotations.NullMarked;
