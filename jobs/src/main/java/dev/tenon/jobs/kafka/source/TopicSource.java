package dev.tenon.jobs.kafka.source;

import dev.tenon.operators.live.StrictWatermark;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.watermark.WatermarkDeclaration;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.RichSourceReaderContext;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Reads one topic without end. */
final class TopicSource implements Source<PollResult, TopicSplit, TopicEnumerator.Found> {
  private static final long serialVersionUID = 1L;

  private final TopicInput input;

  TopicSource(TopicInput input) {
    this.input = input;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public Set<? extends WatermarkDeclaration> declareWatermarks() {
    return Set.of(StrictWatermark.DECLARATION);
  }

  @Override
  public SourceReader<PollResult, TopicSplit> createReader(SourceReaderContext context) {
    return new TopicReader(input, (RichSourceReaderContext) context);
  }

  @Override
  public SplitEnumerator<TopicSplit, TopicEnumerator.Found> createEnumerator(
      SplitEnumeratorContext<TopicSplit> context) {
    TopicExtent extent = input.extent();
    List<TopicSplit> splits = new ArrayList<>();
    for (int partition = 0; partition < extent.firsts().size(); partition++) {
      splits.add(
          TopicSplit.unread(
              partition,
              extent.firsts().get(partition),
              extent.ends().get(partition),
              input.step().resend()));
    }
    return restoreEnumerator(
        context, new TopicEnumerator.Found(extent.id(), splits.size(), splits));
  }

  @Override
  public SplitEnumerator<TopicSplit, TopicEnumerator.Found> restoreEnumerator(
      SplitEnumeratorContext<TopicSplit> context, TopicEnumerator.Found found) {
    return new TopicEnumerator(input, context, found);
  }

  @Override
  public SimpleVersionedSerializer<TopicSplit> getSplitSerializer() {
    return TopicSplit.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<TopicEnumerator.Found> getEnumeratorCheckpointSerializer() {
    return new TopicEnumerator.Serializer();
  }
}
