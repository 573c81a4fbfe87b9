package dev.tenon.jobs.recovery;

import org.jspecify.annotations.Nullable;

/**
 * What to start from.
 *
 * @param fresh whether to drop the stored state
 * @param resetOutputs whether an output that has records but no state may be given other rows
 * @param fromSavepoint an absolute path or URI to restore in place of the last checkpoint
 */
public record StartOptions(boolean fresh, boolean resetOutputs, @Nullable String fromSavepoint) {
  public static final StartOptions RESUME = new StartOptions(false, false, null);
}
