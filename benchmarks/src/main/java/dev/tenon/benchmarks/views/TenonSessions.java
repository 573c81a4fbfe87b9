package dev.tenon.benchmarks.views;

import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.session.SessionCommand;
import dev.tenon.operators.session.SessionJoins;
import dev.tenon.operators.session.SessionRow;
import dev.tenon.schemas.json.JsonDocuments;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;

/**
 * Tenon's view beside open sessions whose rows are on prices that do not tick. It reports the
 * view's rate, and then, while prices tick at a moderate rate, the time from a put at the job's
 * source to its row at the job's sink.
 */
public final class TenonSessions {
  private static final int ROWS = 10;
  private static final int PROBES = 2000;
  private static final long PROBE_PAUSE_NANOS = 1_000_000;
  private static final long TICK_PAUSE_NANOS = 400_000;
  private static final BlockingQueue<SessionCommand> COMMANDS = new LinkedBlockingQueue<>();
  private static final Semaphore ANSWERS = new Semaphore(0);
  private static final Queue<Long> LATENCIES = new ConcurrentLinkedQueue<>();
  private static volatile boolean closed;

  private TenonSessions() {}

  /** Takes a {@link Setup}, then the number of sessions. */
  public static void main(String[] arguments) throws Exception {
    Setup setup = Setup.of(arguments);
    int sessions = Integer.parseInt(arguments[6]);
    StreamExecutionEnvironment env = TenonView.environment(setup);
    MarketSource.Tables tables = MarketSource.open(env);
    TenonView.join(tables, setup);
    SessionJoins.run(
            LiveStep.named("sessions"),
            env.addSource(new Commands(), "commands", SessionCommand.TYPE),
            Map.of("prices", tables.prices()),
            Duration.ofMinutes(5))
        .rows()
        .sinkTo(new CheckingSink<>(TenonSessions::answered));
    setup.measure(
        env.executeAsync(),
        () -> {
          open(sessions, setup.market());
          setup.measureRate();
          probe(sessions, setup.market());
          closed = true;
        });
  }

  private static void open(int sessions, Market market) throws InterruptedException {
    for (int session = 0; session < sessions; session++) {
      send(session, "{'op':'join','join':'ticket','right':'prices','on':['ric'],'key':['id']}");
      for (int row = 0; row < ROWS; row++) {
        put(session, row, market);
      }
    }
    ANSWERS.acquire(sessions * ROWS);
    LATENCIES.clear();
  }

  private static void probe(int sessions, Market market) throws Exception {
    FutureTask<Boolean> ticking =
        new FutureTask<>(
            () -> {
              market.run(Duration.ofNanos(PROBES * PROBE_PAUSE_NANOS * 5 / 4), TICK_PAUSE_NANOS);
              return true;
            });
    new Thread(ticking).start();
    for (int probe = 0; probe < PROBES; probe++) {
      put(probe % sessions, ROWS + probe, market);
      LockSupport.parkNanos(PROBE_PAUSE_NANOS);
    }
    ANSWERS.acquire(PROBES);
    ticking.get();
    List<Long> sorted = LATENCIES.stream().sorted().toList();
    Trial.report("ms p50", sorted.get(PROBES / 2) / 1e6);
    Trial.report("ms p99", sorted.get(PROBES * 99 / 100) / 1e6);
  }

  private static void put(int session, int row, Market market) {
    String ric = Market.ric(market.tickingPrices() + (session * ROWS + row) % Market.QUIET_PRICES);
    send(
        session,
        "{'op':'put','join':'ticket','row':{'id':%d,'ric':'%s','sent':%d}}"
            .formatted(row, ric, System.nanoTime()));
  }

  private static void send(int session, String json) {
    COMMANDS.add(
        SessionCommand.of(
            "s" + session, json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), 0, 0));
  }

  private static void answered(SessionRow row) {
    if (row.isLoaded()) {
      return;
    }
    Map<String, String> members = JsonDocuments.members(requireNonNull(row.value()));
    if (!"1.0".equals(members.get("bid"))) {
      throw new IllegalStateException("a session's row lacks its price: " + members);
    }
    LATENCIES.add(System.nanoTime() - Long.parseLong(requireNonNull(members.get("sent"))));
    ANSWERS.release();
  }

  private static final class Commands implements SourceFunction<SessionCommand> {
    private static final long serialVersionUID = 1L;

    @Override
    public void run(SourceContext<SessionCommand> out) throws InterruptedException {
      while (!closed) {
        long now = System.currentTimeMillis();
        SessionCommand command = COMMANDS.poll(1, TimeUnit.SECONDS);
        synchronized (out.getCheckpointLock()) {
          out.collect(command == null ? SessionCommand.progress(now) : command);
        }
      }
    }

    @Override
    public void cancel() {
      closed = true;
    }
  }
}
