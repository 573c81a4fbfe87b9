package dev.tenon.jobs.sql.connector;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.sql.FlinkSql;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.schemas.UserException;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.jspecify.annotations.Nullable;

/** What reading and writing through Flink's connectors have in common. */
public final class ConnectorPlanning {
  private ConnectorPlanning() {}

  /** A planner for a connector. In a batch it has one task, so that rows keep their order. */
  static StreamTableEnvironment planner(
      StreamExecutionEnvironment env, RuntimeExecutionMode mode, @Nullable ZoneId zone) {
    // Tenon's own records never need Kryo, but a connector's may, as those of Iceberg's sink do.
    env.configure(new Configuration().set(PipelineOptions.GENERIC_TYPES, true));
    StreamTableEnvironment sql = FlinkSql.plain(env, mode, zone);
    if (mode == RuntimeExecutionMode.BATCH) {
      sql.getConfig().set(ExecutionConfigOptions.TABLE_EXEC_RESOURCE_DEFAULT_PARALLELISM, 1);
    }
    return sql;
  }

  static TableDescriptor descriptor(ConnectorOptions options, Schema schema) {
    TableDescriptor.Builder table =
        TableDescriptor.forConnector(options.connector()).schema(schema);
    options.values().forEach(table::option);
    return table.build();
  }

  /** Does some planning with a connector, and makes a refusal of whatever that throws. */
  static <T> T asked(ConnectorOptions options, Supplier<T> planning) {
    try {
      return planning.get();
    } catch (UserException e) {
      throw e;
    } catch (RuntimeException | LinkageError e) {
      // The cause is left out: its message lists the options.
      String reason = options.withoutSecrets(reason(e));
      UserException refusal =
          new UserException(
              "cannot use the connector %s: %s"
                  .formatted(UserException.quote(options.connector()), reason));
      throw e instanceof LinkageError || reason.startsWith("Could not find any")
          ? refusal.hint("put its jars in TENON_CLASSPATH, or on a cluster in Flink's lib folder")
          : refusal;
    }
  }

  /** For a failure of a pipeline whose messages repeat a connector's secret, one that does not. */
  public static Optional<UserException> withoutSecrets(Throwable failure, Pipeline pipeline) {
    List<ConnectorOptions> all =
        Stream.concat(
                pipeline.tables().values().stream()
                    .flatMap(
                        table ->
                            table.step() instanceof ConnectorTable read
                                ? Stream.of(read.options())
                                : Stream.empty()),
                pipeline.outputs().stream()
                    .flatMap(
                        output ->
                            output instanceof ConnectorTarget written
                                ? Stream.of(written.options())
                                : Stream.empty()))
            .toList();
    String trace = ExceptionUtils.getStackTrace(failure);
    if (all.stream().allMatch(options -> options.withoutSecrets(trace).equals(trace))) {
      return Optional.empty();
    }
    String reason = reason(failure);
    for (ConnectorOptions options : all) {
      reason = options.withoutSecrets(reason);
    }
    return Optional.of(new UserException(reason));
  }

  /** The deepest message. Flink puts each item of a list on a line of its own. */
  private static String reason(Throwable failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    return Objects.toString(root.getMessage(), root.toString())
        .strip()
        .replaceAll("\\s*\n\\s*", " ");
  }

  /** Gives uids to the operators that end in some transformations, back to those that have them. */
  static void assignUids(
      LiveStep step, Collection<Transformation<?>> last, Set<Transformation<?>> known) {
    Set<Transformation<?>> seen = new HashSet<>();
    last.forEach(operator -> assignUids(step, operator, known, seen));
  }

  private static void assignUids(
      LiveStep step,
      Transformation<?> operator,
      Set<Transformation<?>> known,
      Set<Transformation<?>> seen) {
    if (!known.contains(operator) && seen.add(operator)) {
      operator.setUid(step.uid("connector " + seen.size()));
      operator.getInputs().forEach(input -> assignUids(step, input, known, seen));
    }
  }
}
