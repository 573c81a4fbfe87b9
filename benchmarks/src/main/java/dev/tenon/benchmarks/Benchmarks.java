package dev.tenon.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.benchmarks.asof.AsOfWorkloads;
import dev.tenon.benchmarks.files.FileWorkloads;
import dev.tenon.benchmarks.files.ScalingWorkloads;
import dev.tenon.benchmarks.files.TimeWorkloads;
import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.RatioChart;
import dev.tenon.benchmarks.harness.RatioTable;
import dev.tenon.benchmarks.harness.Workload;
import dev.tenon.benchmarks.kafka.BacklogWorkloads;
import dev.tenon.benchmarks.kafka.EditWorkloads;
import dev.tenon.benchmarks.kafka.KafkaWorkloads;
import dev.tenon.benchmarks.kafka.LatencyWorkload;
import dev.tenon.benchmarks.kafka.RestWorkload;
import dev.tenon.benchmarks.serve.ServeWorkload;
import dev.tenon.benchmarks.soak.SoakWorkload;
import dev.tenon.benchmarks.views.ViewWorkloads;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.schemas.Choices;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the workloads and prints the table of ratios. */
@Command(
    name = "benchmarks/run",
    mixinStandardHelpOptions = true,
    description =
        "Runs Tenon and each peer in turn on the same data, checks that they agree, and prints ratios.")
public final class Benchmarks implements Callable<Integer> {
  @Parameters(
      paramLabel = "WORKLOAD",
      completionCandidates = Names.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<String> chosen = new ArrayList<>();

  @Option(names = "--scale", description = "Multiplies the amount of work. Default: 1.")
  double scale = 1;

  @Option(
      names = "--repeats",
      description = "Runs of each contender, of which the median counts. Default: 3.")
  int repeats = 3;

  @Option(names = "--chart", paramLabel = "FILE.svg", description = "Also draw the ratios.")
  @Nullable Path chart;

  @Option(
      names = "--reuse",
      description = "Take a workload's stored figures for this scale instead of running it again.")
  boolean reuse;

  static Map<String, Workload> workloads() {
    Map<String, Workload> all = new LinkedHashMap<>();
    all.put("kafka-asof-json", BacklogWorkloads::json);
    all.put("kafka-asof-avro", BacklogWorkloads::avro);
    all.put("kafka-view", KafkaWorkloads::everyTick);
    all.put("kafka-conflated", KafkaWorkloads::conflated);
    all.put("edit-filter", EditWorkloads::filter);
    all.put("edit-file", EditWorkloads::file);
    all.put("kafka-latency", LatencyWorkload::run);
    all.put("kafka-rest", RestWorkload::run);
    all.put("soak", bench -> SoakWorkload.run(bench, LiveSettings.Delivery.EXACTLY_ONCE));
    all.put(
        "soak-at-least-once",
        bench -> SoakWorkload.run(bench.rescaled(0.1), LiveSettings.Delivery.AT_LEAST_ONCE));
    all.put("stream-asof-1k", bench -> AsOfWorkloads.compare(bench, 1_000));
    all.put("stream-asof-1m", bench -> AsOfWorkloads.compare(bench, 1_000_000));
    all.put("stream-pairs", AsOfWorkloads::pairs);
    all.put("view-ticks", ViewWorkloads::ticks);
    all.put("view-conflated", ViewWorkloads::conflated);
    all.put("view-large", ViewWorkloads::large);
    all.put("group", ViewWorkloads::groups);
    all.put("sessions", ViewWorkloads::sessions);
    all.put("serve", ServeWorkload::run);
    all.put("file-asof", FileWorkloads::asOf);
    all.put("file-join", FileWorkloads::join);
    all.put("file-merge", FileWorkloads::merge);
    all.put("file-parquet", FileWorkloads::parquet);
    all.put("file-horizons", TimeWorkloads::horizons);
    all.put("file-window", TimeWorkloads::windows);
    all.put("file-flink", FileWorkloads::flinkSql);
    all.put("start-up", FileWorkloads::startUp);
    all.put("scaling", ScalingWorkloads::coresAndSize);
    all.put("small-memory", ScalingWorkloads::smallMemory);
    all.put("merge-tree", ScalingWorkloads::mergeTree);
    all.put("many-inputs", ScalingWorkloads::manyInputs);
    return all;
  }

  public static void main(String[] args) {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
    System.exit(new CommandLine(new Benchmarks()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    Path folder =
        Files.createDirectories(Path.of(requireNonNull(System.getProperty("tenon.benchmarks"))));
    Path launcher = Path.of(requireNonNull(System.getProperty("tenon.launcher")));
    ObjectMapper json = new ObjectMapper();
    List<Ratio> ratios = new ArrayList<>();
    for (String name : chosen.isEmpty() ? workloads().keySet() : chosen) {
      Workload workload = workloads().get(name);
      if (workload == null) {
        System.err.println("the workloads are " + Choices.offer(name, workloads().keySet()));
        return 2;
      }
      File stored = folder.resolve(name + "-" + scale + ".json").toFile();
      if (!reuse || !stored.exists()) {
        json.writeValue(stored, workload.run(new Bench(folder, launcher, scale, repeats)));
      }
      ratios.addAll(List.of(json.readValue(stored, Ratio[].class)));
    }
    System.out.print(RatioTable.markdown(ratios));
    if (chart != null) {
      Files.writeString(chart, RatioChart.svg(ratios));
    }
    return 0;
  }

  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return workloads().keySet().iterator();
    }
  }
}
