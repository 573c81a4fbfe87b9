package dev.tenon.jobs.cli;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jline.utils.Signals;

/**
 * Turns Ctrl-C, a kill and a closed terminal into a request that a command can finish cleanly on.
 */
final class StopSignal implements AutoCloseable {
  private static final int INTERRUPTED = 130;

  private final CountDownLatch asked = new CountDownLatch(1);
  private final Map<String, Object> replaced = new HashMap<>();

  StopSignal() {
    for (String signal : List.of("INT", "TERM", "HUP")) {
      replaced.put(signal, Signals.register(signal, this::ask));
    }
  }

  /** A second signal does not wait for the command. */
  private void ask() {
    if (isAsked()) {
      Runtime.getRuntime().exit(INTERRUPTED);
    }
    asked.countDown();
  }

  boolean isAsked() {
    return asked.getCount() == 0;
  }

  void await() throws InterruptedException {
    asked.await();
  }

  @Override
  public void close() {
    replaced.forEach(Signals::unregister);
  }
}
