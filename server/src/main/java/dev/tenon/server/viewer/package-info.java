/** The protocol: what one connected viewer asks for, and what it is sent. */
@NullMarked
package dev.tenon.server.viewer;

import org.jspecify.annotations.NullMarked;
