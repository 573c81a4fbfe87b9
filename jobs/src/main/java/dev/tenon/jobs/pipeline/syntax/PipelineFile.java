package dev.tenon.jobs.pipeline.syntax;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.BaseDirectory;
import dev.tenon.jobs.connector.SourceKeys;
import dev.tenon.jobs.kafka.options.KafkaSyntax;
import dev.tenon.jobs.pipeline.IdleTimeouts;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.jobs.pipeline.SessionsDefinition;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.syntax.OptionValue;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads and checks a pipeline file. */
public final class PipelineFile {
  private final Section keys;
  private final BaseDirectory folder;
  private final TableSyntax tables;
  private final String fileName;

  private PipelineFile(Section keys, Path file) {
    this.keys = keys;
    this.folder = new BaseDirectory(requireNonNull(file.getParent()));
    this.tables = new TableSyntax(keys.value("tables").mapping(), folder);
    this.fileName = file.getFileName().toString();
  }

  /**
   * @param path as the user typed it
   * @param directory the absolute working directory
   * @param environment the values for {@code ${VARIABLES}}
   */
  public static Pipeline read(String path, Path directory, Map<String, String> environment) {
    OptionValue root =
        new YamlReader(path, environment).read(new BaseDirectory(directory).read(path));
    return new PipelineFile(new Section(root, Keys.PIPELINE), directory.resolve(path)).pipeline();
  }

  private Pipeline pipeline() {
    Map<String, TableDefinition> defined = tables.readAll();
    List<Output> outputs = new ArrayList<>();
    for (OptionValue.Entry entry : keys.entries("outputs")) {
      String table = tables.reference(new OptionValue.Scalar(entry.key(), entry.place()));
      entry.value().list().forEach(output -> outputs.add(output(table, output)));
    }
    boolean usesKafka =
        defined.values().stream()
                .anyMatch(
                    table ->
                        table.step() instanceof Source source
                            && (source.connector().equals(Connectors.HOST)
                                || (source.isEndless() && !source.isPolled())))
            || outputs.stream().anyMatch(output -> output.connector().equals(Connectors.HOST));
    // The name of a pipeline that uses Kafka is also in its topics and its state directory.
    String name =
        keys.optional("name", text -> usesKafka ? KafkaSyntax.topic(text) : text)
            .orElse(fileName.replaceFirst("(?<=.)\\.[^.]*$", "").replaceAll("[^\\w.-]", "_"));
    Map<String, String> kafka = SourceKeys.flattened(keys.entries("kafka"));
    if (usesKafka && !kafka.containsKey("bootstrap.servers")) {
      throw keys.refusal("the pipeline uses Kafka, but does not say where it is")
          .hint("add kafka: {bootstrap.servers: \"localhost:9092\"}");
    }
    Pipeline pipeline =
        new Pipeline(
            name,
            defined,
            outputs,
            keys.has("sessions") ? sessions() : null,
            live(name, kafka),
            SourceKeys.flattened(keys.entries("flink")));
    refuseClashes(pipeline);
    return pipeline;
  }

  private Output output(String table, OptionValue value) {
    Section output =
        Section.ofKind("the output " + UserException.quote(table), value, Keys.OUTPUTS);
    return Connectors.named(output.kind()).output(table, value.place(), output, folder);
  }

  private void refuseClashes(Pipeline pipeline) {
    Map<String, String> targets = new HashMap<>();
    for (Output output : pipeline.outputs()) {
      String target = output.location();
      if (target == null) {
        continue;
      }
      String other = targets.put(target, output.table());
      if (other != null) {
        throw new UserException(
                "%s and %s are both written to %s".formatted(other, output.table(), target))
            .at(output.place());
      }
      for (TableDefinition table : pipeline.withInputs(List.of(output.table()))) {
        if (table.step() instanceof Source source && target.equals(source.location())) {
          throw new UserException(
                  "%s is written to %s, which it is made from".formatted(output.table(), target))
              .at(output.place());
        }
      }
    }
  }

  private SessionsDefinition sessions() {
    Section sessions = keys.section("sessions");
    return new SessionsDefinition(
        keys.value("sessions").place(),
        sessions.value("joinable").list().stream()
            .map(table -> tables.reference(table.scalar()))
            .distinct()
            .toList(),
        sessions.choice("format", RecordFormat.JSON),
        sessions.optional("expire-after", TimeKeys::positive).orElse(Duration.ofMinutes(5)));
  }

  private LiveSettings live(String name, Map<String, String> kafka) {
    LiveSettings defaults =
        LiveSettings.of(
            kafka,
            keys.optional("state", folder::locate).orElse(folder.base() + "/.tenon/" + name));
    IdleTimeouts silence =
        keys.optional("idle-after", IdleTimeouts::ofIdleAfter).orElse(defaults.silence());
    return new LiveSettings(
        kafka,
        keys.has("schema-registry") ? registry() : null,
        defaults.state(),
        keys.optional("checkpoint-every", TimeKeys::positive).orElse(defaults.checkpointEvery()),
        keys.choice("delivery", defaults.delivery()),
        keys.optional("stall-after", silence::withStallAfter).orElse(silence),
        keys.optional("max-ahead", Durations::parse).orElse(defaults.maxAhead()));
  }

  private LiveSettings.SchemaRegistry registry() {
    if (keys.value("schema-registry") instanceof OptionValue.Scalar url) {
      return url.as(PipelineFile::registryAt);
    }
    Section registry = keys.section("schema-registry");
    LiveSettings.SchemaRegistry at = registry.required("url", PipelineFile::registryAt);
    return registry.has("user") || registry.has("password")
        ? new LiveSettings.SchemaRegistry(
            at.url(), registry.text("user"), registry.text("password"))
        : at;
  }

  /** Takes any credentials out of the URL, so that it can be shown. */
  private static LiveSettings.SchemaRegistry registryAt(String text) {
    try {
      URI url = new URI(text).parseServerAuthority();
      if (url.getHost() != null && text.matches("https?://.*")) {
        List<String> login =
            url.getUserInfo() == null
                ? List.of()
                : List.of(
                    (url.getUserInfo().contains(":") ? url.getUserInfo() : url.getUserInfo() + ":")
                        .split(":", 2));
        URI bare =
            new URI(url.getScheme(), null, url.getHost(), url.getPort(), url.getPath(), null, null);
        return new LiveSettings.SchemaRegistry(
            bare, login.isEmpty() ? null : login.get(0), login.isEmpty() ? null : login.get(1));
      }
    } catch (URISyntaxException e) {
      // Refused below, without the exception's message, which repeats the URL and any password.
    }
    throw new UserException("the schema registry's address is not an http or https URL");
  }
}
