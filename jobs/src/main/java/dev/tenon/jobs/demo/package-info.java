/** The demo: a broker, a made-up market, the example pipeline and a session, on one screen. */
@NullMarked
package dev.tenon.jobs.demo;

import org.jspecify.annotations.NullMarked;
