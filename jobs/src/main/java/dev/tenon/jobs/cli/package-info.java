/** The command line. A command reads its arguments and hands over; the work is done elsewhere. */
@NullMarked
package dev.tenon.jobs.cli;

import org.jspecify.annotations.NullMarked;
