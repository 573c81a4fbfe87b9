package dev.tenon.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.jobs.broker.DevelopmentBroker;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The job jar in application mode with ZooKeeper. A JobManager that takes over recovers the job and
 * runs the program again beside it.
 */
class HighAvailabilityIT {
  private static final List<String> AFRESH = List.of("--fresh", "--reset-outputs");

  @TempDir Path folder;

  private final List<Process> processes = new ArrayList<>();
  private final ScheduledExecutorService load = Executors.newSingleThreadScheduledExecutor();
  private String classPath;

  @AfterEach
  void stop() throws InterruptedException {
    load.shutdownNow();
    for (Process process : processes) {
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  void theOutputsEqualTheModelThoughTheJobManagerIsKilledTwice() throws Exception {
    configure();
    launch(
        "zookeeper",
        "org.apache.flink.runtime.zookeeper.FlinkZooKeeperQuorumPeer",
        "--zkConfigFile",
        "zoo.cfg",
        "--peerId",
        "1");
    try (DevelopmentBroker broker = DevelopmentBroker.start(0, folder.resolve("broker"));
        Market market = new Market(broker.address(), folder)) {
      market.leaveStaleOutputs();
      market.step();
      Future<?> feeding = load.scheduleWithFixedDelay(market::step, 0, 20, TimeUnit.MILLISECONDS);
      launch(
          "taskmanager",
          "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
          "--configDir",
          ".");
      Process jobManager = jobManager(AFRESH);
      for (List<String> flags : List.of(AFRESH, List.<String>of())) {
        market.awaitMoreRows();
        jobManager.destroyForcibly().waitFor();
        jobManager = jobManager(flags);
        market.replaceLots();
      }
      market.awaitMoreRows();
      assertThat(feeding.cancel(false)).as("the feed ran throughout").isTrue();
      load.submit(market::ringTheBell).get();

      market.awaitTheModel();
      assertThat(jobManager.isAlive()).isTrue();
    }
  }

  /** Returns once the program has run to its end. */
  private Process jobManager(List<String> flags) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--configDir",
                ".",
                "--job-classname",
                "dev.tenon.jobs.cli.Main",
                "run",
                "desk.yaml"));
    arguments.addAll(flags);
    String name = "jobmanager-" + processes.size();
    Process process =
        launch(
            name,
            StandaloneApplicationClusterEntryPoint.class.getName(),
            arguments.toArray(String[]::new));
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(500))
        .until(() -> Files.readString(log(name)).contains("the cluster has recovered"));
    return process;
  }

  private static Path log(String name) throws IOException {
    return Files.createDirectories(Path.of("target/high-availability")).resolve(name + ".log");
  }

  private Process launch(String name, String main, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx768m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder,
                "-Dzookeeper.admin.enableServer=false",
                "-cp",
                classPath,
                main));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log(name).toFile());
    builder.environment().put("FLINK_LIB_DIR", folder.resolve("lib").toString());
    builder.environment().put("FLINK_CONF_DIR", folder.toString());
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  private void configure() throws Exception {
    Path container =
        Path.of(
            StandaloneApplicationClusterEntryPoint.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    classPath =
        new Shell(folder)
                .output(Path.of("local-cluster").toAbsolutePath(), "classpath", ".")
                .strip()
            + File.pathSeparator
            + container;
    Files.createDirectory(folder.resolve("lib"));
    Files.copy(
        Path.of("target/tenon-job.jar"),
        Files.createDirectory(folder.resolve("usrlib")).resolve("tenon-job.jar"));
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Files.writeString(
        folder.resolve("zoo.cfg"),
        "tickTime=1000\ndataDir=zookeeper\nclientPortAddress=127.0.0.1\nclientPort=" + port + "\n");
    Files.writeString(
        folder.resolve("config.yaml"),
        """
        jobmanager.rpc.address: 127.0.0.1
        jobmanager.bind-host: 127.0.0.1
        taskmanager.host: 127.0.0.1
        taskmanager.bind-host: 127.0.0.1
        rest.address: 127.0.0.1
        rest.bind-address: 127.0.0.1
        rest.bind-port: 0
        web.submit.enable: false
        high-availability.type: zookeeper
        high-availability.zookeeper.quorum: 127.0.0.1:%d
        high-availability.zookeeper.client.session-timeout: 6s
        high-availability.zookeeper.client.tolerate-suspended-connections: true
        high-availability.storageDir: %s
        execution.checkpointing.dir: %s
        execution.state-recovery.path: KUBERNETES_OPERATOR_LAST_STATE
        parallelism.default: 2
        taskmanager.numberOfTaskSlots: 2
        taskmanager.cpu.cores: 1
        taskmanager.memory.framework.heap.size: 128m
        taskmanager.memory.task.heap.size: 640m
        taskmanager.memory.framework.off-heap.size: 128m
        taskmanager.memory.task.off-heap.size: 0m
        taskmanager.memory.network.min: 128m
        taskmanager.memory.network.max: 128m
        taskmanager.memory.managed.size: 256m
        taskmanager.memory.jvm-metaspace.size: 256m
        taskmanager.memory.jvm-overhead.min: 192m
        taskmanager.memory.jvm-overhead.max: 192m
        """
            .formatted(port, folder.resolve("ha").toUri(), folder.resolve("checkpoints").toUri()));
  }
}
