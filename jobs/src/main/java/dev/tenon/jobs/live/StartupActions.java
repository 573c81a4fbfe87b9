package dev.tenon.jobs.live;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.sink.OutputTopic;
import dev.tenon.jobs.kafka.sink.Transaction;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.fs.Path;

/**
 * What a job does once, ahead of its first checkpoint, about what earlier runs left. A cluster may
 * plan the job again beside the running one, so planning does none of it. Doing it twice is
 * harmless.
 *
 * @param run the job's folder in the state directory
 * @param record a {@link StartRecord} as JSON
 * @param fresh whether the earlier runs are dropped
 * @param obsolete staged files that nothing needs any more
 * @param abandoned by topic, what the last checkpoint promised on those that no writer takes over
 * @param oldName of the pipeline that made that checkpoint
 */
record StartupActions(
    Path run,
    String record,
    boolean fresh,
    List<Path> obsolete,
    KafkaClients clients,
    Map<String, List<Transaction>> abandoned,
    String oldName)
    implements Serializable {

  void carryOut() throws IOException {
    StateDirectory directory = StateDirectory.at(run.getParent());
    directory.record(run, record);
    if (!abandoned.isEmpty()) {
      try (TopicAdmin topics = clients.topics()) {
        abandoned.forEach(
            (topic, promised) ->
                new OutputTopic(clients, topics, oldName, topic).settle(promised, subtask -> true));
      }
    }
    if (fresh) {
      directory.deleteRunsBefore(run);
    }
    for (Path file : obsolete) {
      file.getFileSystem().delete(file, false);
    }
  }
}
