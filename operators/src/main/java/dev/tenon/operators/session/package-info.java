/**
 * Session joins: clients' temporary tables, joined to live tables by one view that all sessions
 * share.
 */
@NullMarked
package dev.tenon.operators.session;

import org.jspecify.annotations.NullMarked;
