/** The Java client of session joins: temporary tables joined to a running pipeline's live data. */
@NullMarked
package dev.tenon.jobs.session;

import org.jspecify.annotations.NullMarked;
