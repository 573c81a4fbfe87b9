package dev.tenon.jobs.serve;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.run.Terminal;
import java.net.URI;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** A running view server. */
public interface ViewServer extends AutoCloseable {
  /**
   * Where to listen, and for whom.
   *
   * @param port 0 for a free one
   * @param publicUrl where a proxy in front offers the page, if one does
   * @param token what viewers must show; null for a random one
   */
  record Options(
      String host, int port, @Nullable URI publicUrl, @Nullable String token, int mostViewers) {
    public static final Options ON_A_FREE_PORT = new Options("127.0.0.1", 0, null, null, 100);

    /** Leaves the token out. */
    @Override
    public String toString() {
      return host + ":" + port;
    }
  }

  /** The service that the server's module provides. */
  interface Provider {
    ViewServer start(Pipeline pipeline, Options options, Terminal terminal);
  }

  /** Empty in the job jar. */
  static Optional<Provider> provider() {
    return ServiceLoader.load(Provider.class).findFirst();
  }

  /** What to open in a browser. It holds the token, if that is a random one. */
  URI address();

  @Override
  void close();
}
