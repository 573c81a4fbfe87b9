package dev.tenon.operators.flink;

import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.graph.StreamingJobGraphGenerator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Flushes an operator's network buffers because it has sent something. Flink keeps a thread for
 * each output of each subtask, which wakes at every buffer timeout, rows or not. Here the rows that
 * follow a quiet spell leave at once, later ones within the timeout, and at rest nothing wakes.
 */
public final class FlushOnDemand<T> extends SimpleOperatorFactory<T> {
  private static final long serialVersionUID = 1L;
  private static final ScheduledThreadPoolExecutor TIMER = timer();

  private final long timeoutMillis;

  private FlushOnDemand(SimpleOperatorFactory<T> plain, long timeoutMillis) {
    super(plain.getOperator());
    this.timeoutMillis = timeoutMillis;
    setChainingStrategy(plain.getChainingStrategy());
  }

  /** Operators with a factory of their own, as those of Flink SQL, keep Flink's threads. */
  public static void install(StreamGraph job) {
    for (StreamNode node : job.getStreamNodes()) {
      List<StreamEdge> edges =
          node.getOutEdges().stream()
              .filter(edge -> !StreamingJobGraphGenerator.isChainable(edge, job))
              .toList();
      long timeout = edges.stream().mapToLong(StreamEdge::getBufferTimeout).min().orElse(0);
      if (timeout > 0 && node.getOperatorFactory() instanceof SimpleOperatorFactory<?> plain) {
        node.setOperatorFactory(new FlushOnDemand<>(plain, timeout));
        edges.forEach(
            edge -> edge.setBufferTimeout(ExecutionOptions.DISABLED_NETWORK_BUFFER_TIMEOUT));
      }
    }
  }

  private static ScheduledThreadPoolExecutor timer() {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(1, new ExecutorThreadFactory("tenon-flusher"));
    // An idle thread would keep an ended job's classes loaded on a cluster.
    timer.setKeepAliveTime(10, TimeUnit.SECONDS);
    timer.allowCoreThreadTimeOut(true);
    return timer;
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Flink's.
  public <O extends StreamOperator<T>> O createStreamOperator(StreamOperatorParameters<T> given) {
    return super.createStreamOperator(
        new StreamOperatorParameters<>(
            given.getContainingTask(),
            given.getStreamConfig(),
            new FlushingOutput<>(given, timeoutMillis),
            given::getProcessingTimeService,
            given.getOperatorEventDispatcher(),
            given.getMailboxExecutor()));
  }

  private static final class FlushingOutput<T> implements Output<StreamRecord<T>> {
    private final Output<StreamRecord<T>> output;
    private final ResultPartitionWriter[] writers;
    private final MailboxExecutor mailbox;
    private final long timeoutNanos;
    private volatile boolean flushDue;
    private volatile long flushedAt;

    FlushingOutput(StreamOperatorParameters<T> operator, long timeoutMillis) {
      this.output = operator.getOutput();
      this.writers = operator.getContainingTask().getEnvironment().getAllWriters();
      this.mailbox = operator.getMailboxExecutor();
      this.timeoutNanos = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
      this.flushedAt = System.nanoTime() - timeoutNanos;
    }

    private void sent() {
      if (!flushDue) {
        flushDue = true;
        long wait = flushedAt + timeoutNanos - System.nanoTime();
        if (wait > 0) {
          ScheduledFuture<?> unused = TIMER.schedule(this::flush, wait, TimeUnit.NANOSECONDS);
        } else {
          flushAfterThisInput();
        }
      }
    }

    /** Mail runs once the task is done with its input record, however many rows that makes. */
    private void flushAfterThisInput() {
      try {
        mailbox.execute(this::flush, "flush");
      } catch (RejectedExecutionException taskIsEnding) {
        flush();
      }
    }

    private void flush() {
      flushedAt = System.nanoTime();
      flushDue = false;
      for (ResultPartitionWriter writer : writers) {
        writer.flushAll();
      }
    }

    @Override
    public void collect(StreamRecord<T> record) {
      output.collect(record);
      sent();
    }

    @Override
    public <X> void collect(OutputTag<X> tag, StreamRecord<X> record) {
      output.collect(tag, record);
      sent();
    }

    @Override
    public void emitWatermark(Watermark mark) {
      output.emitWatermark(mark);
      sent();
    }

    @Override
    public void emitWatermark(WatermarkEvent mark) {
      output.emitWatermark(mark);
      sent();
    }

    @Override
    public void emitWatermarkStatus(WatermarkStatus status) {
      output.emitWatermarkStatus(status);
      sent();
    }

    @Override
    public void emitLatencyMarker(LatencyMarker marker) {
      output.emitLatencyMarker(marker);
      sent();
    }

    @Override
    public void emitRecordAttributes(RecordAttributes attributes) {
      output.emitRecordAttributes(attributes);
      sent();
    }

    @Override
    public void close() {
      output.close();
    }
  }
}
