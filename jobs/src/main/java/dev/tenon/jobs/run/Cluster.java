package dev.tenon.jobs.run;

import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.schemas.UserException;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigConstants;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a job runs: on the cluster that it was submitted to, on the one that {@code
 * --cluster} names, or else on one inside this process that listens on loopback only.
 */
public final class Cluster {
  private static final String LOOPBACK = "127.0.0.1";

  private Cluster() {}

  /**
   * An environment for one job. Each option is taken from the first of these that sets it: the
   * command line, the pipeline, the cluster, {@code defaults}.
   */
  public static StreamExecutionEnvironment environment(
      RunOptions options, Map<String, String> pipeline, Configuration defaults) {
    Configuration chosen = Configuration.fromMap(pipeline);
    options.flink().forEach(chosen::setString);
    if (options.parallelism() != null) {
      chosen.set(CoreOptions.DEFAULT_PARALLELISM, options.parallelism());
    }
    if (options.cluster() != null) {
      chosen.addAll(remote(options.cluster()));
      setIfAbsent(
          chosen,
          CoreOptions.DEFAULT_PARALLELISM.key(),
          Integer.toString(Runtime.getRuntime().availableProcessors()));
    }
    try {
      // Without the variable, Flink would load whatever jars the working directory has in plugins/.
      if (!isSubmitted() && System.getenv(ConfigConstants.ENV_FLINK_PLUGINS_DIR) != null) {
        FileSystem.initialize(chosen, PluginUtils.createPluginManagerFromRootFolder(chosen));
      }
      // Outside Flink's own client, getExecutionEnvironment is local whatever the options say.
      StreamExecutionEnvironment env =
          options.cluster() == null
              ? StreamExecutionEnvironment.getExecutionEnvironment(chosen)
              : new StreamExecutionEnvironment(chosen);
      return withDefaults(env, defaults, options.webPort());
    } catch (IllegalArgumentException | IllegalConfigurationException e) {
      throw new UserException("cannot use the Flink options: " + e.getMessage(), e);
    }
  }

  /** An environment for a job that runs in this process, even if a cluster called the program. */
  public static StreamExecutionEnvironment inThisProcess(
      Configuration chosen, Configuration defaults) {
    Configuration local =
        new Configuration()
            .set(CoreOptions.DEFAULT_PARALLELISM, Runtime.getRuntime().availableProcessors());
    local.addAll(chosen);
    local.set(DeploymentOptions.TARGET, "local").set(DeploymentOptions.ATTACHED, true);
    // Tasks load classes through Flink's own loader, which does not have a submitted job's.
    if (Cluster.class.getClassLoader() instanceof URLClassLoader jars && isSubmitted()) {
      local.set(
          PipelineOptions.CLASSPATHS, Arrays.stream(jars.getURLs()).map(URL::toString).toList());
    }
    return withDefaults(
        new StreamExecutionEnvironment(local, Cluster.class.getClassLoader()), defaults, null);
  }

  private static StreamExecutionEnvironment withDefaults(
      StreamExecutionEnvironment env, Configuration defaults, @Nullable Integer webPort) {
    Configuration rest = new Configuration(defaults);
    rest.set(PipelineOptions.GENERIC_TYPES, false);
    rest.set(PipelineOptions.OBJECT_REUSE, true);
    if (isEmbedded(env)) {
      embedded(webPort, env.getParallelism())
          .toMap()
          .forEach((key, value) -> setIfAbsent(rest, key, value));
    }
    env.getConfiguration().toMap().keySet().forEach(rest::removeKey);
    env.configure(rest);
    return env;
  }

  /** Whether Flink's own client or JobManager called this program, as {@code flink run} does. */
  public static boolean isSubmitted() {
    return isCalledBy(".PackagedProgram");
  }

  /**
   * Whether the program may run a job after one that failed. {@code flink run} lets it, but a
   * JobManager that calls the program ends with its first job, or allows no second.
   */
  public static boolean allowsAnotherJob() {
    return !isSubmitted() || isCalledBy(".CliFrontend");
  }

  private static boolean isCalledBy(String className) {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(className)));
  }

  /** Whether the job runs inside this process. */
  public static boolean isEmbedded(StreamExecutionEnvironment env) {
    return "local".equals(env.getConfiguration().get(DeploymentOptions.TARGET));
  }

  private static void setIfAbsent(Configuration config, String key, String value) {
    if (!config.containsKey(key)) {
      config.setString(key, value);
    }
  }

  private static Configuration embedded(@Nullable Integer webPort, int parallelism) {
    Configuration config = new Configuration();
    for (ConfigOption<String> address :
        List.of(
            JobManagerOptions.ADDRESS,
            JobManagerOptions.BIND_HOST,
            TaskManagerOptions.HOST,
            TaskManagerOptions.BIND_HOST,
            RestOptions.ADDRESS,
            RestOptions.BIND_ADDRESS)) {
      config.set(address, LOOPBACK);
    }
    config.set(RestOptions.BIND_PORT, webPort == null ? "0" : webPort.toString());
    config.set(WebOptions.SUBMIT_ENABLE, false);
    // Only for Kerberos between processes, and looking for tokens loads much of Hadoop.
    config.set(SecurityOptions.DELEGATION_TOKENS_ENABLED, false);
    config.set(TaskManagerOptions.NUM_TASK_SLOTS, parallelism);
    long heap = HeapBudget.part(1);
    config.set(TaskManagerOptions.MANAGED_MEMORY_SIZE, new MemorySize(heap / 2));
    // These buffers are direct memory, of which Java allows as much as it has heap. Flink's own
    // sizes are too large for a small heap, and too small where many tasks all talk to each other.
    long usual = 64 << 20;
    long channels = (long) parallelism * parallelism;
    MemorySize network = new MemorySize(Math.min(heap / 3, Math.max(usual, channels * (64 << 10))));
    config.set(TaskManagerOptions.NETWORK_MEMORY_MIN, network);
    config.set(TaskManagerOptions.NETWORK_MEMORY_MAX, network);
    config.set(
        TaskManagerOptions.NETWORK_BATCH_SHUFFLE_READ_MEMORY,
        new MemorySize(Math.min(heap / 4, usual)));
    return config;
  }

  private static Configuration remote(String address) {
    Matcher parts = Pattern.compile("\\[?([^/\\]]+)\\]?:(\\d{1,5})").matcher(address);
    if (!parts.matches()) {
      throw new UserException("--cluster takes HOST:PORT, not " + UserException.quote(address));
    }
    Configuration config = new Configuration();
    config.set(DeploymentOptions.TARGET, "remote");
    config.set(RestOptions.ADDRESS, parts.group(1));
    config.set(RestOptions.PORT, Integer.parseInt(parts.group(2)));
    try (Socket probe = new Socket()) {
      probe.connect(new InetSocketAddress(parts.group(1), config.get(RestOptions.PORT)), 10_000);
    } catch (IOException | IllegalArgumentException e) {
      throw new UserException("cannot reach a Flink cluster at " + address, e)
          .hint(
              "--cluster takes the address of the JobManager's REST endpoint, which is that of its web UI");
    }
    String jobJar = System.getProperty("tenon.job-jar");
    if (jobJar != null) {
      config.set(PipelineOptions.JARS, List.of(new File(jobJar).toURI().toString()));
    }
    return config;
  }
}
