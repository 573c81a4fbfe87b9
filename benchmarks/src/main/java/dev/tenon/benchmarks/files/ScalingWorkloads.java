package dev.tenon.benchmarks.files;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Tenon beside itself: with fewer cores, fewer rows, less memory or fewer open files. */
public final class ScalingWorkloads {
  private ScalingWorkloads() {}

  public static List<Ratio> coresAndSize(Bench bench) throws Exception {
    FileContenders run = new FileContenders(bench, "csv");
    ProcessBuilder oneCore = join(run);
    oneCore.command().addAll(0, List.of("taskset", "-c", "0"));
    Measurements all = run.measure("join, all cores", join(run));
    Measurements tenth =
        run.measure("join, a tenth", join(new FileContenders(bench.rescaled(0.1), "csv")));
    String work = "`join`, " + FileWorkloads.sizes(bench, "csv", 40, 10);
    return List.of(
        Ratio.of(work, "Tenon on one core", "s", all, run.measure("join, one core", oneCore), 0),
        Ratio.ofUnlikeWork(work, "Tenon on a tenth of the rows", "s", all, tenth, 1.0 / 13));
  }

  /** The heap and Flink's managed memory, which is half as large, are a fifth of the input. */
  public static List<Ratio> smallMemory(Bench bench) throws Exception {
    FileData data = new FileData(bench);
    Path trades = data.trades("csv");
    Path quotes = data.quotes("csv");
    FileContenders run = new FileContenders(bench, "csv");
    return List.of(
        inSmallMemory(
            run,
            "`join`",
            join(run),
            Files.size(data.orders("csv")) + Files.size(data.customers("csv"))),
        inSmallMemory(
            run,
            "`asof`",
            run.tenon("asof", trades, quotes, "--on", "ts", "--by", "symbol", "--unordered"),
            Files.size(trades) + Files.size(quotes)));
  }

  private static Ratio inSmallMemory(
      FileContenders run, String name, ProcessBuilder command, long inputBytes) throws Exception {
    Measurements roomy = run.measure(name + ", default memory", command);
    long heap = Math.max(128, (inputBytes >> 20) / 5 * 2 / 3);
    command.environment().put("TENON_JAVA_OPTS", "-Xmx" + heap + "m");
    String work =
        "%s of %d MiB in %d MiB of heap and managed memory"
            .formatted(name, inputBytes >> 20, heap * 3 / 2);
    return Ratio.of(work, "Tenon with default memory", "s", run.measure(work, command), roomy, 0);
  }

  public static List<Ratio> manyInputs(Bench bench) throws Exception {
    Path files =
        new FileData(bench).features(2000, bench.scaled(1_000_000)).get(0).resolveSibling("*.csv");
    FileContenders run = new FileContenders(bench, "csv");
    ProcessBuilder limited = run.tenon("merge", files, "--on", "id");
    limited.command().addAll(0, List.of("bash", "-c", "ulimit -n 1024 && exec \"$@\"", "bash"));
    limited.environment().put("TENON_JAVA_OPTS", "-XX:MaxRAM=2g");
    String work =
        "`merge`, 2,000 files, "
            + FileWorkloads.millions(bench, 1)
            + " rows, 1,024 open files, 2 GB";
    return List.of(
        Ratio.of(
            work,
            "Tenon without limits",
            "s",
            run.measure(work, limited),
            run.measure("merge, no limits", run.tenon("merge", files, "--on", "id")),
            0));
  }

  public static List<Ratio> mergeTree(Bench bench) throws Exception {
    Path files =
        new FileData(bench).features(100, bench.scaled(16_000_000)).get(0).resolveSibling("*.csv");
    FileContenders run = new FileContenders(bench, "csv");
    Measurements tree =
        run.measure(
            "smallest first",
            bench.java(MergeInOrder.class, "smallest-first", files, run.output()));
    Measurements chain =
        run.measure(
            "left to right", bench.java(MergeInOrder.class, "left-to-right", files, run.output()));
    return List.of(
        Ratio.of(
            "`merge`, 100 CSV files of skewed sizes, "
                + FileWorkloads.millions(bench, 16)
                + " rows",
            "Tenon joining left to right",
            "s",
            tree,
            chain,
            0));
  }

  private static ProcessBuilder join(FileContenders run) throws Exception {
    FileData data = new FileData(run.bench());
    return run.tenon(
        "join", data.orders("csv"), data.customers("csv"), "--on", "customer_id", "--unordered");
  }
}
