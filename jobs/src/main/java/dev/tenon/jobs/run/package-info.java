/** Running a planned job: the cluster that it runs on, and what the user is told meanwhile. */
@NullMarked
package dev.tenon.jobs.run;

import org.jspecify.annotations.NullMarked;
