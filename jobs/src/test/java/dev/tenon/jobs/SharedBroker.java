package dev.tenon.jobs;

import dev.tenon.jobs.broker.DevelopmentBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.util.FileUtils;

/** The one Kafka broker of this module's tests. It starts when a test first asks for it. */
public final class SharedBroker {
  private static final Path DIRECTORY = directory();
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static DevelopmentBroker broker = start(0);
  private static final int PORT = broker.port();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(SharedBroker::remove));
  }

  private SharedBroker() {}

  /** The value for {@code bootstrap.servers}. */
  public static String address() {
    return "127.0.0.1:" + PORT;
  }

  /** Client properties that reach the broker. */
  public static Map<String, String> properties() {
    return Map.of("bootstrap.servers", address());
  }

  /** A name for a topic or pipeline that no other test has. */
  public static String uniqueName(String stem) {
    return stem + "-" + NAMES.incrementAndGet();
  }

  /** Stops the broker, and starts it again on the same port with the same records. */
  public static void restart() throws IOException {
    restart(() -> {});
  }

  /** Likewise, and does something while it is down. */
  public static synchronized void restart(Runnable meanwhile) throws IOException {
    broker.close();
    try {
      meanwhile.run();
    } finally {
      broker = start(PORT);
    }
  }

  private static Path directory() {
    try {
      return Files.createTempDirectory("tenon-broker");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DevelopmentBroker start(int port) {
    try {
      return DevelopmentBroker.start(port, DIRECTORY);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static synchronized void remove() {
    try {
      broker.close();
      FileUtils.deleteDirectory(DIRECTORY.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
