package dev.tenon.jobs.kafka.connector;

import dev.tenon.jobs.connector.BaseDirectory;
import dev.tenon.jobs.connector.BatchReader;
import dev.tenon.jobs.connector.BatchScope;
import dev.tenon.jobs.connector.BatchWriter;
import dev.tenon.jobs.connector.Connector;
import dev.tenon.jobs.kafka.batch.TopicExport;
import dev.tenon.jobs.kafka.batch.TopicSnapshot;
import dev.tenon.jobs.kafka.options.KafkaSyntax;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import java.util.List;
import java.util.Map;

/** Kafka topics. */
public final class KafkaConnector implements Connector {
  @Override
  public List<OptionKey> tableKeys() {
    return KafkaSyntax.TABLE;
  }

  @Override
  public List<OptionKey> outputKeys() {
    return KafkaSyntax.OUTPUT;
  }

  @Override
  public Source table(String name, Section keys, BaseDirectory folder) {
    return KafkaSyntax.table(keys, folder);
  }

  @Override
  public Output output(String table, String place, Section keys, BaseDirectory folder) {
    return KafkaSyntax.output(table, place, keys, folder);
  }

  @Override
  public BatchReader batchReader(BatchScope scope) {
    return (table, versions) -> {
      KafkaTable topic = (KafkaTable) table.step();
      LiveSettings settings = scope.pipeline().live();
      TopicSnapshot snapshot =
          scope.isDryRun()
              ? TopicSnapshot.unopened(table.name(), topic, settings)
              : TopicSnapshot.open(table.name(), topic, settings);
      return new BatchForm(
          snapshot.read(scope),
          "read from topic %s as of %s".formatted(topic.topic(), topic.filter().asOf()));
    };
  }

  @Override
  public BatchWriter batchWriter(
      Output output, Pipeline pipeline, boolean mayReset, Terminal terminal) {
    return new TopicExport(pipeline, (TopicTarget) output, mayReset);
  }

  /** For a plan that is only looked at: its topics are empty, and nothing is written. */
  @Override
  public LiveTopics live(Pipeline pipeline) {
    return new LiveTopics(pipeline, Map.of(), Map.of());
  }
}
