package dev.tenon.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.broker.DevelopmentBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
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
    shell.output(LOCAL_CLUSTER, "start", "cluster", port, 2, "web.submit.enable: true");
  }

  @AfterAll
  static void stopTheCluster() throws Exception {
    shell.output(LOCAL_CLUSTER, "stop", "cluster");
  }

  @Test
  @Order(1)
  void theManualsLinksLeadToFilesOfTheDistribution() throws IOException {
    Path docs = tenon.toRealPath().getParent().resolveSibling("docs");
    try (Stream<Path> pages = Files.list(docs)) {
      for (Path page : pages.filter(file -> file.toString().endsWith(".md")).toList()) {
        assertThat(Pattern.compile("\\]\\(([^):#]+)[)#]").matcher(Files.readString(page)).results())
            .allSatisfy(link -> assertThat(docs.resolve(link.group(1))).exists());
      }
    }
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
    long jobsBefore = finishedJobs();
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
    assertThat(finishedJobs() - jobsBefore).as("jobs that the cluster ran").isGreaterThan(1);
    flink("run", "-p", 4, JOB_JAR, "run", "files.yaml");

    assertThat(embedded)
        .startsWith("k,a,b\n0,a0,\n7,a1,\n")
        .endsWith("5999,,b3999\n")
        .hasLineCount(1 + 20_000 + 1000);
    assertThat(remote).isEqualTo(embedded);
    assertThat(folder.resolve("submitted.csv")).hasContent(embedded);
    assertThat(shell.output(tenon, "--version")).startsWith("tenon " + VERSION + " on Flink 2.2");
  }

  private static long finishedJobs() throws IOException {
    try (Stream<String> log = Files.lines(folder.resolve("cluster/jobmanager.log"))) {
      return log.filter(line -> line.contains("from state RUNNING to FINISHED")).count();
    }
  }

  /** Four tasks fill the slots of both TaskManagers. */
  @Test
  @Order(2)
  void plansThatUseOrderOrShareATableGiveTheSameRowsOnSeveralTaskManagers() throws Exception {
    List<String> quotes =
        IntStream.range(0, 90_000)
            .mapToObj(
                ts -> "%d,%s,quote %d".formatted(ts / 2, ts == 3 ? "rare" : "K" + ts % 50, ts))
            .toList();
    List<String> trades =
        IntStream.range(0, 30_000)
            .mapToObj(i -> "%d,%s,%d".formatted(i * 3 / 2, i % 999 == 0 ? "rare" : "K" + i % 60, i))
            .toList();
    writeParts("quotes", "ts,ric,note", quotes);
    writeParts("trades", "ts,ric,id", trades);
    List<String> shuffled = new ArrayList<>(quotes);
    Collections.shuffle(shuffled, new Random(1));
    writeParts("shuffled", "ts,ric,note", shuffled);
    writeParts(
        "late", "ts,ric,note", Stream.concat(quotes.stream(), Stream.of("0,K1,late")).toList());
    writeParts(
        "names", "ric,name", IntStream.range(5, 70).mapToObj(i -> "K" + i + ",n" + i).toList());
    String pipeline =
        """
        tables:
          t1: {file: trades, where: id <> 7}
          t2: {file: trades}
          t3: {file: trades}
          quotes: {file: %s}
          shuffled: {file: shuffled}
          names: {file: names}
          ordered: {asof: {left: t1, right: quotes, on: ts, by: ric}}
          unordered: {asof: {left: t2, right: shuffled, on: ts, by: ric}}
          named: {join: {left: t3, right: names, on: ric, how: full}}
        outputs:
          ordered: {file: %2$s-ordered.csv}
          unordered: {file: %2$s-unordered.csv}
          named: {file: %2$s-named.csv}
        """;
    for (String place : List.of("embedded", "cluster")) {
      Files.writeString(folder.resolve(place + ".yaml"), pipeline.formatted("quotes", place));
    }
    Files.writeString(folder.resolve("late.yaml"), pipeline.formatted("late", "late"));

    shell.output(tenon, "run", "embedded.yaml");
    flink("run", "-p", 4, JOB_JAR, "run", "cluster.yaml");
    Shell.Outcome late =
        shell.run(LOCAL_CLUSTER, "flink", "cluster", "run", "-p", 4, JOB_JAR, "run", "late.yaml");

    for (String table : List.of("ordered", "unordered", "named")) {
      assertThat(folder.resolve("cluster-" + table + ".csv"))
          .hasSameTextualContentAs(folder.resolve("embedded-" + table + ".csv"));
    }
    assertThat(Files.readAllLines(folder.resolve("cluster-ordered.csv")))
        .hasSize(30_000)
        .contains("1,K1,1,quote 1", "44955,rare,29970,quote 3");
    for (int taskManager : List.of(1, 2)) {
      assertThat(Files.readString(folder.resolve("cluster/taskmanager-" + taskManager + ".log")))
          .contains("ordered: as-of join in order", "unordered: as-of join", "named: join");
    }
    assertThat(late.status()).as(late.err()).isZero();
    assertThat(late.out() + late.err()).contains("starting over");
    assertThat(Files.readAllLines(folder.resolve("late-ordered.csv")))
        .hasSize(30_000)
        .contains("1,K1,1,late");
  }

  /** Each part is a piece, so that every task has some to read. */
  private static void writeParts(String name, String header, List<String> rows) throws IOException {
    Path parts = Files.createDirectory(folder.resolve(name));
    for (int part = 0; part < 8; part++) {
      List<String> own = rows.subList(rows.size() * part / 8, rows.size() * (part + 1) / 8);
      Files.write(
          parts.resolve(part + ".csv"), Stream.concat(Stream.of(header), own.stream()).toList());
    }
  }

  @Test
  @Order(3)
  void aSubmittedJobOutlivesATaskManagerAndASavepointAtAnotherParallelism() throws Exception {
    ScheduledExecutorService load = Executors.newSingleThreadScheduledExecutor();
    try (DevelopmentBroker broker = DevelopmentBroker.start(0, folder.resolve("broker"));
        Market market = new Market(broker.address(), folder)) {

      market.step();
      Future<?> feeding = load.scheduleWithFixedDelay(market::step, 0, 10, TimeUnit.MILLISECONDS);
      String job = find("JobID (\\w+)", flink("run", "-d", "-p", 2, JOB_JAR, "run", "desk.yaml"));
      market.awaitMoreRows();

      killTheTaskManagerThatRuns(job);
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  Files.readString(folder.resolve("cluster/jobmanager.log"))
                      .contains("from state RESTARTING to RUNNING"));
      market.awaitMoreRows();
      String savepoint = find("Path: (\\S+)", flink("stop", job));
      submitThroughRest(savepoint);
      market.awaitMoreRows();

      assertThat(feeding.cancel(false)).as("the feed ran throughout").isTrue();
      load.submit(market::ringTheBell).get();

      market.awaitTheModel();
    } finally {
      load.shutdownNow();
    }
  }

  /** The program then runs in the JobManager, with a job client that cannot be asked anything. */
  private static void submitThroughRest(String savepoint) throws Exception {
    String jar =
        find(
            "([^/]+\\.jar)\"",
            post(
                "/jars/upload",
                "multipart/form-data; boundary=cut-here",
                BodyPublishers.concat(
                    BodyPublishers.ofString(
                        "--cut-here\r\nContent-Disposition: form-data; name=\"jarfile\"; filename=\"tenon-job.jar\"\r\n\r\n"),
                    BodyPublishers.ofFile(JOB_JAR),
                    BodyPublishers.ofString("\r\n--cut-here--\r\n"))));
    String request =
        new ObjectMapper()
            .writeValueAsString(
                Map.of(
                    "programArgsList",
                    List.of("run", folder.resolve("desk.yaml").toString()),
                    "parallelism",
                    1,
                    "savepointPath",
                    savepoint));
    assertThat(post("/jars/" + jar + "/run", "application/json", BodyPublishers.ofString(request)))
        .contains("jobid");
  }

  private static String post(String path, String type, HttpRequest.BodyPublisher body)
      throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Content-Type", type)
            .POST(body)
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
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
