package dev.tenon.jobs.status;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.SharedResources;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.operators.flink.JobAggregates;
import dev.tenon.operators.live.Reject;
import java.util.Collection;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link StatusReporter} going in each process of a job. It rides on the rejects, which
 * every job has in every slot.
 */
public final class ReportStatus extends RichMapFunction<Reject, Reject>
    implements CheckpointListener {
  private static final long serialVersionUID = 1L;
  private static final SharedResources<StatusReporter> REPORTERS =
      new SharedResources<>(StatusReporter::close);

  private final KafkaClients clients;
  private final String pipeline;
  private final StatusSummary summary;
  private transient SharedResources.@Nullable Lease<StatusReporter> reporter;

  /**
   * For these parts of a pipeline's job.
   *
   * @param topics those of the parts that read one
   */
  public ReportStatus(Pipeline pipeline, Collection<String> parts, Map<String, String> topics) {
    this.clients = new KafkaClients(pipeline.live());
    this.pipeline = pipeline.name();
    this.summary = StatusSummary.of(pipeline, parts, topics);
  }

  public DataStream<Reject> after(DataStream<Reject> rejects) {
    return rejects.map(this, Reject.TYPE).name("status").uid("/status");
  }

  @Override
  public void open(OpenContext unused) {
    RuntimeContext context = getRuntimeContext();
    JobID job = context.getJobInfo().getJobId();
    TaskInfo task = context.getTaskInfo();
    reporter =
        REPORTERS.lease(
            job,
            () ->
                new StatusReporter(
                    job,
                    summary,
                    new StatusTopic(clients, pipeline),
                    JobAggregates.of(context),
                    task.getNumberOfParallelSubtasks()));
    reporter.get().hosts(task.getIndexOfThisSubtask());
  }

  @Override
  public Reject map(Reject reject) {
    return reject;
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (reporter != null) {
      reporter.get().completed(checkpoint);
    }
  }

  @Override
  public void close() {
    if (reporter != null) {
      reporter.close();
      reporter = null;
    }
  }
}
