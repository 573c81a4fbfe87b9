package dev.tenon.jobs.recovery;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.staged.StagedTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the stored state says about the old parts of a job.
 *
 * @param stagedFiles the names of the files that earlier starts have staged
 */
record StoredFacts(@Nullable StoredState stored, Set<String> stagedFiles, RestartCheck connector) {
  /** Whether it still held rows back for a load or a replay. */
  boolean isLoading(String part) {
    return requireNonNull(stored).isLoading(part);
  }

  /** Why its state cannot be trusted whatever its definition says, or null. */
  @Nullable String doubt(JobOutline.Part part) {
    if (part.staged() == null) {
      return connector.doubt(part);
    }
    List<String> needed = requireNonNull(stored).stagedFiles(part.name());
    return hasOtherRows(part) && (needed.isEmpty() || !stagedFiles.containsAll(needed))
        ? "the rows of %s changed".formatted(part.name())
        : null;
  }

  /** Whether it is staged, and its rows differ from those that its consumers have. */
  boolean hasOtherRows(JobOutline.Part part) {
    StagedTable table = part.staged();
    if (table == null) {
      return false;
    }
    List<String> files = requireNonNull(stored).stagedFiles(part.name());
    Lineage.Part old = requireNonNull(stored.lineage().parts().get(part.name()));
    return files.isEmpty()
        ? !table.digest().equals(old.definition().get(JobOutline.DIGEST))
        : !files.stream().allMatch(table::isSameAs);
  }
}
