/** How commands start the view server, which is in a module of its own and not in the job jar. */
@NullMarked
package dev.tenon.jobs.serve;

import org.jspecify.annotations.NullMarked;
