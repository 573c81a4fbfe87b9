package dev.tenon.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.jobs.broker.DevelopmentBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the build ships, used as users do: the unpacked archive, and the job jar on a real cluster.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ShippedIT {
  private static final Path LOCAL_CLUSTER = Path.of("local-cluster").toAbsolutePath();
  private static final Path JOB_JAR = Path.of("target/tenon-job.jar").toAbsolutePath();
  private static final String VERSION = System.getProperty("tenon.version");
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @TempDir static Path folder;
  private static Shell shell;
  private static Path tenon;
  private static int port;

  @BeforeAll
  static void unpackAndStartACluster() throws Exception {
    shell = new Shell(folder);
    Path unpacked = Files.createDirectory(folder.resolve("with spaces"));
    shell.output(
        "tar",
        "-xzf",
        Path.of("target/tenon-" + VERSION + ".tar.gz").toAbsolutePath(),
        "-C",
        unpacked);
    tenon =
        Files.createSymbolicLink(
            folder.resolve("tenon"), Path.of("with spaces/tenon-" + VERSION + "/bin/tenon"));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    shell.output(LOCAL_CLUSTER, "start", "cluster", port, 2);
  }

  @AfterAll
  static void stopTheCluster() throws Exception {
    shell.output(LOCAL_CLUSTER, "stop", "cluster");
  }

  @Test
  @Order(1)
  void theJobJarHasNeitherFlinkNorTheBroker() throws IOException {
    try (ZipFile jar = new ZipFile(JOB_JAR.toFile())) {
      assertThat(jar.stream().map(ZipEntry::getName))
          .contains("dev/tenon/jobs/cli/Main.class", "org/apache/kafka/clients/admin/Admin.class")
          .noneMatch(name -> name.matches("(org/apache/flink/runtime|kafka/server|scala)/.*"));
    }
  }

  @Test
  @Order(2)
  void aFileJoinOnTheClusterEqualsTheEmbeddedOne() throws Exception {
    Files.write(
        folder.resolve("l.csv"),
        Stream.concat(
                Stream.of("k,a"), IntStream.range(0, 20_000).mapToObj(i -> i * 7 % 5000 + ",a" + i))
            .toList());
    Files.write(
        folder.resolve("r.csv"),
        Stream.concat(Stream.of("k,b"), IntStream.range(0, 4000).mapToObj(i -> i + 2000 + ",b" + i))
            .toList());
    Files.writeString(
        folder.resolve("files.yaml"),
        """
        tables:
          l: {file: l.csv}
          r: {file: r.parquet, where: k >= 0}
          both: {join: {left: l, right: r, on: k, how: full}}
        outputs:
          both: {file: submitted.csv}
        """);

    String embedded = shell.output(tenon, "join", "l.csv", "r.csv", "--on", "k", "--how", "full");
    shell.output(tenon, "concat", "r.csv", "-o", "r.parquet", "--cluster", "127.0.0.1:" + port);
    String remote =
        shell.output(
            tenon,
            "join",
            "l.csv",
            "r.parquet",
            "--on",
            "k",
            "--how",
            "full",
            "-p",
            3,
            "--cluster",
            "127.0.0.1:" + port);
    flink("run", "-p", 4, JOB_JAR, "run", "files.yaml");

    assertThat(embedded)
        .startsWith("k,a,b\n0,a0,\n7,a1,\n")
        .endsWith("5999,,b3999\n")
        .hasLineCount(1 + 20_000 + 1000);
    assertThat(remote).isEqualTo(embedded);
    assertThat(folder.resolve("submitted.csv")).hasContent(embedded);
    assertThat(shell.output(tenon, "--version")).startsWith("tenon " + VERSION + " on Flink 2.2");
  }

  @Test
  @Order(3)
  void aSubmittedJobOutlivesATaskManagerAndASavepointAtAnotherParallelism() throws Exception {
    ScheduledExecutorService load = Executors.newSingleThreadScheduledExecutor();
    try (DevelopmentBroker broker = DevelopmentBroker.start(0, folder.resolve("broker"));
        Market market = new Market(broker.address())) {
      Files.writeString(folder.resolve("desk.yaml"), Market.PIPELINE.formatted(broker.address()));
      market.step();
      Future<?> feeding = load.scheduleWithFixedDelay(market::step, 0, 10, TimeUnit.MILLISECONDS);
      String job = find("JobID (\\w+)", flink("run", "-d", "-p", 2, JOB_JAR, "run", "desk.yaml"));
      awaitMoreRows(market);

      killTheTaskManagerThatRuns(job);
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  Files.readString(folder.resolve("cluster/jobmanager.log"))
                      .contains("from state RESTARTING to RUNNING"));
      awaitMoreRows(market);
      String savepoint = find("Path: (\\S+)", flink("stop", job));
      flink("run", "-d", "-p", 1, "-s", savepoint, JOB_JAR, "run", "desk.yaml");
      awaitMoreRows(market);

      assertThat(feeding.cancel(false)).as("the feed ran throughout").isTrue();
      load.submit(market::ringTheBell).get();
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(500))
          .untilAsserted(
              () -> {
                assertThat(market.allRows("priced")).isEqualTo(market.expectedPriced());
                assertThat(market.currentRows("view")).isEqualTo(market.expectedView());
              });
      assertThat(market.allRows("desk.rejects")).isEmpty();
    } finally {
      load.shutdownNow();
    }
  }

  private static void awaitMoreRows(Market market) {
    int written = market.expectedPriced().size();
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(500))
        .until(() -> market.allRows("priced").size() > written);
  }

  private static void killTheTaskManagerThatRuns(String job) throws IOException {
    String busy =
        Files.readString(folder.resolve("cluster/taskmanager-1.log")).contains(job) ? "1" : "2";
    long pid =
        Long.parseLong(
            Files.readString(folder.resolve("cluster/taskmanager-" + busy + ".pid")).strip());
    assertThat(ProcessHandle.of(pid).orElseThrow().destroyForcibly()).isTrue();
  }

  private static String flink(Object... arguments) throws IOException, InterruptedException {
    return shell.output(
        Stream.concat(Stream.of(LOCAL_CLUSTER, "flink", "cluster"), Stream.of(arguments))
            .toArray());
  }

  private static String find(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .findFirst()
        .orElseThrow(() -> new AssertionError(text))
        .group(1);
  }
}
