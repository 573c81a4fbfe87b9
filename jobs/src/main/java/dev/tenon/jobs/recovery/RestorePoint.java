package dev.tenon.jobs.recovery;

import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a start goes on from.
 *
 * @param savepoint the one that it was told to start from, if any
 * @param stored the state to restore
 * @param last the directory's own last state
 * @param attempt what the last start decided, if that left no checkpoint and still counts
 * @param isInUse whether the job that made the state may still be running
 */
public record RestorePoint(
    StartOptions start,
    @Nullable String savepoint,
    @Nullable StoredState stored,
    @Nullable StoredState last,
    StartRecord attempt,
    boolean isInUse) {

  /**
   * @param clusterSavepoint the one that the cluster was told to restore
   * @param isRunAgainOnFailover whether a JobManager that takes over runs the program again
   */
  public static RestorePoint choose(
      StartOptions start,
      Optional<String> clusterSavepoint,
      boolean isRunAgainOnFailover,
      StateDirectory directory,
      boolean isInUse)
      throws IOException {
    String savepoint =
        Optional.ofNullable(start.fromSavepoint()).or(() -> clusterSavepoint).orElse(null);
    if (savepoint != null && start.fresh()) {
      throw new UserException("cannot both drop the state (--fresh) and start from a savepoint");
    }
    StoredState last;
    try {
      last = directory.latest();
    } catch (UserException unreadable) {
      if (savepoint == null && !start.fresh()) {
        throw unreadable.hint(
            "name an older state with --from-savepoint, or " + EditAnalysis.START_OVER);
      }
      last = null;
    }
    boolean takesOver =
        last != null
            && isRunAgainOnFailover
            && Objects.equals(savepoint, last.lineage().setting().origin());
    StoredState stored =
        start.fresh() ? null : savepoint == null || takesOver ? last : StoredState.read(savepoint);
    StartRecord attempt = start.fresh() ? StartRecord.NONE : directory.lastAttempt();
    return new RestorePoint(start, savepoint, stored, last, attempt, isInUse);
  }

  /** The state whose transactions are to be finished, even if it is dropped. */
  public @Nullable StoredState predecessor() {
    return stored == null ? last : stored;
  }
}
