/**
 * What a live job says of itself in its status topic, and the readers of that and of its rejects.
 */
@NullMarked
package dev.tenon.jobs.status;

import org.jspecify.annotations.NullMarked;
