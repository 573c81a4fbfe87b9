/** Who may connect, and the page, the socket and the downloads as Jetty serves them. */
@NullMarked
package dev.tenon.server.http;

import org.jspecify.annotations.NullMarked;
