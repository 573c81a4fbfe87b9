package dev.tenon.jobs.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/**
 * A single-node Kafka broker on loopback. It creates a topic when it is first written to, and keeps
 * records for good, so that a broker started on the same directory has them all.
 */
public final class DevelopmentBroker implements AutoCloseable {
  /** The name of the listener that clients use, for properties that change its security. */
  public static final String LISTENER = "CLIENT";

  private static final String HOST = "127.0.0.1";
  private static final String CONTROLLER = "CONTROLLER";
  private static final int NODE = 1;

  private final KafkaRaftServer server;
  private final FileChannel lock;
  private final int port;

  private DevelopmentBroker(KafkaRaftServer server, FileChannel lock, int port) {
    this.server = server;
    this.lock = lock;
    this.port = port;
  }

  /** Starts a broker and returns once it serves clients. Port 0 takes any free port. */
  public static DevelopmentBroker start(int port, Path directory) throws IOException {
    return start(port, directory, Map.of());
  }

  /** Likewise, with server properties that replace the defaults. */
  public static DevelopmentBroker start(int port, Path directory, Map<String, String> overrides)
      throws IOException {
    int clientPort;
    int controllerPort;
    try (ServerSocket clients = listen(port);
        ServerSocket controller = listen(0)) {
      clientPort = clients.getLocalPort();
      controllerPort = controller.getLocalPort();
    }
    Path logs = directory.toAbsolutePath().resolve("kafka");
    Map<String, String> properties = properties(clientPort, controllerPort, logs);
    properties.putAll(overrides);
    FileChannel lock = lock(directory);
    try {
      if (!Files.exists(logs.resolve("meta.properties"))) {
        format(logs);
      }
      KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(properties, false), Time.SYSTEM);
      DevelopmentBroker broker = new DevelopmentBroker(server, lock, clientPort);
      broker.serve();
      return broker;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  public int port() {
    return port;
  }

  /** The value for {@code bootstrap.servers}. */
  public String address() {
    return HOST + ":" + port;
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      server.shutdown();
      server.awaitShutdown();
    }
  }

  private void serve() {
    try {
      server.startup();
    } catch (RuntimeException e) {
      // The controller starts first, and would outlive a broker that failed.
      server.shutdown();
      throw e;
    }
  }

  private static ServerSocket listen(int port) throws IOException {
    if (port < 0 || port > 0xffff) {
      throw new UserException(port + " is not a port").hint("choose one from 1 to 65535");
    }
    ServerSocket socket = new ServerSocket();
    try {
      socket.setReuseAddress(true);
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return socket;
    } catch (IOException e) {
      socket.close();
      throw new UserException("cannot listen on %s:%d: %s".formatted(HOST, port, e.getMessage()), e)
          .hint("stop what uses port " + port + ", or choose another with --port");
    }
  }

  private static FileChannel lock(Path directory) throws IOException {
    if (directory.toAbsolutePath().toString().contains(",")) {
      throw new UserException(
          "Kafka cannot keep its data in " + directory + ": the path has a comma");
    }
    FileChannel channel;
    try {
      Files.createDirectories(directory);
      channel =
          FileChannel.open(
              directory.resolve("broker.lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new UserException("cannot keep the broker's data in " + directory + ": " + e, e);
    }
    if (!tryLock(channel)) {
      channel.close();
      throw new UserException("another broker is using " + directory)
          .hint("stop it, or choose another directory with --dir");
    }
    return channel;
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisProcess) {
      return false;
    }
  }

  private static void format(Path logs) throws IOException {
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(NODE)
          .setClusterId(Uuid.randomUuid().toString())
          .setControllerListenerName(CONTROLLER)
          .setMetadataLogDirectory(logs.toString())
          .addDirectory(logs.toString())
          .run();
    } catch (Exception e) {
      throw new IOException("cannot prepare " + logs + " for the broker", e);
    }
  }

  private static Map<String, String> properties(int port, int controllerPort, Path logs) {
    String clients = "%s://%s:%d".formatted(LISTENER, HOST, port);
    Map<String, String> properties = new HashMap<>();
    properties.put("process.roles", "broker,controller");
    properties.put("node.id", Integer.toString(NODE));
    properties.put("log.dirs", logs.toString());
    properties.put(
        "listeners", "%s,%s://%s:%d".formatted(clients, CONTROLLER, HOST, controllerPort));
    properties.put("advertised.listeners", clients);
    properties.put(
        "listener.security.protocol.map", LISTENER + ":PLAINTEXT," + CONTROLLER + ":PLAINTEXT");
    properties.put("inter.broker.listener.name", LISTENER);
    properties.put("controller.listener.names", CONTROLLER);
    properties.put("controller.quorum.voters", "%d@%s:%d".formatted(NODE, HOST, controllerPort));
    properties.put("auto.create.topics.enable", "true");
    properties.put("log.retention.ms", "-1");
    properties.put("log.cleaner.dedupe.buffer.size", Integer.toString(16 << 20));
    properties.put("message.max.bytes", Integer.toString(2 * Limits.ROW_BYTES));
    properties.put("group.initial.rebalance.delay.ms", "0");
    for (String internalTopicSetting :
        List.of(
            "offsets.topic.replication.factor",
            "offsets.topic.num.partitions",
            "transaction.state.log.replication.factor",
            "transaction.state.log.min.isr",
            "transaction.state.log.num.partitions",
            "share.coordinator.state.topic.replication.factor",
            "share.coordinator.state.topic.min.isr")) {
      properties.put(internalTopicSetting, "1");
    }
    return properties;
  }
}
