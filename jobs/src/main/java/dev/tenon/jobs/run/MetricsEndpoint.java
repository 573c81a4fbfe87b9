package dev.tenon.jobs.run;

import dev.tenon.operators.flink.PrivateFields;
import dev.tenon.schemas.UserException;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * Serves the embedded cluster's metrics to Prometheus at one address. It is Flink's reporter but
 * for the server, which there listens on every interface.
 */
public final class MetricsEndpoint implements MetricReporterFactory {
  private static final Pattern ADDRESS = Pattern.compile("(?:\\[?([^/\\]]+)\\]?:)?(\\d{1,5})");

  /** The Flink options that serve metrics at {@code [HOST:]PORT}, which must be free. */
  public static Map<String, String> options(String address) {
    try (ServerSocket probe = new ServerSocket()) {
      probe.bind(parse(address));
    } catch (IOException | IllegalArgumentException e) {
      throw new UserException("cannot serve metrics at " + address + ": " + e.getMessage(), e);
    }
    return Map.of(
        "metrics.reporter.tenon.factory.class",
        MetricsEndpoint.class.getName(),
        "metrics.reporter.tenon.address",
        address);
  }

  private static InetSocketAddress parse(String address) {
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches()) {
      throw new UserException(
          "--metrics takes PORT or HOST:PORT, not " + UserException.quote(address));
    }
    String host = parts.group(1) == null ? "127.0.0.1" : parts.group(1);
    return new InetSocketAddress(host, Integer.parseInt(parts.group(2)));
  }

  @Override
  public MetricReporter createMetricReporter(Properties options) {
    return Reporter.at(parse(options.getProperty("address", "")));
  }

  private static final class Reporter extends AbstractPrometheusReporter {
    private final HTTPServer server;

    /** Keeps this class from loading with the factory, on clusters that lack Flink's reporter. */
    static MetricReporter at(InetSocketAddress address) {
      return new Reporter(address);
    }

    private Reporter(InetSocketAddress address) {
      try {
        server =
            new HTTPServer(address, (CollectorRegistry) PrivateFields.read(this, "registry"), true);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() {
      server.stop();
      super.close();
    }
  }
}
