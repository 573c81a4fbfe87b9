/** The view server: a process beside the job that shows its topics to browsers and applications. */
@NullMarked
package dev.tenon.server;

import org.jspecify.annotations.NullMarked;
