package dev.tenon.jobs.recovery;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.core.fs.Path;

/**
 * What a job does once, ahead of its first checkpoint, about what earlier runs left. A cluster may
 * plan the job again beside the running one, so planning does none of it. Doing it twice is
 * harmless.
 *
 * @param run the job's folder in the state directory
 * @param record a {@link StartRecord} as JSON
 * @param fresh whether the earlier runs are dropped
 * @param obsolete staged files, and files and folders of earlier runs, that nothing needs any more
 * @param settle finishes what the last checkpoint promised on outputs that no writer takes over
 */
public record StartupActions(
    Path run, String record, boolean fresh, List<Path> obsolete, Settlement settle)
    implements Serializable {
  /** Work on the outputs of earlier runs, which a task does. */
  public interface Settlement extends Runnable, Serializable {}

  void carryOut() throws IOException {
    StateDirectory directory = StateDirectory.at(run.getParent());
    directory.record(run, record);
    settle.run();
    if (fresh) {
      directory.deleteRunsBefore(run);
    }
    for (Path file : obsolete) {
      file.getFileSystem().delete(file, true);
    }
  }
}
