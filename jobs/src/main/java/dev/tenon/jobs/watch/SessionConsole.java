package dev.tenon.jobs.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.PrintedRows;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.session.JoinRequest;
import dev.tenon.jobs.session.Session;
import dev.tenon.jobs.session.SessionJoin;
import dev.tenon.jobs.session.SessionJson;
import dev.tenon.jobs.session.SessionListener;
import dev.tenon.jobs.session.SessionSettings;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import dev.tenon.schemas.spec.JoinKind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One session join between standard input and standard output. */
public final class SessionConsole implements SessionListener {
  private static final String JOIN = "console";

  /** A join of one row, sent after the input: when it is answered, so is everything before it. */
  private static final String LAST = "end of input";

  /** The partitions of one checkpoint's results are committed a moment apart. */
  private static final Duration SETTLING = Duration.ofMillis(700);

  private static final Duration PATIENCE = Duration.ofSeconds(25);

  private final JoinRequest request;
  private final Terminal terminal;
  private final SessionGrid rows;
  private final ChangeLines lines;
  private final List<String> refusals = Collections.synchronizedList(new ArrayList<>());
  private final CompletableFuture<Boolean> done = new CompletableFuture<>();

  private SessionConsole(JoinRequest request, Terminal terminal) {
    this.request = request;
    this.terminal = terminal;
    this.rows = new SessionGrid("session on " + request.right());
    this.lines = new ChangeLines(terminal.out());
  }

  /** Returns once it is told to stop or, off a terminal, once all input is answered. */
  public static void run(
      Pipeline pipeline, JoinRequest request, Terminal terminal, BooleanSupplier stopped)
      throws IOException, InterruptedException {
    SessionSettings settings = SessionSettings.of(pipeline);
    List<String> joinable = requireNonNull(pipeline.sessions()).joinable();
    if (!joinable.contains(request.right())) {
      throw new UserException(UserException.quote(request.right()) + " is not joinable")
          .hint("the joinable tables are " + Choices.offer(request.right(), joinable));
    }
    SessionConsole console = new SessionConsole(request, terminal);
    try (Session session = Session.open(settings, console)) {
      Thread input =
          new Thread(
              () ->
                  console.read(
                      session, PATIENCE.plus(pipeline.live().checkpointInterval().multipliedBy(2))),
              "tenon-session-input");
      input.setDaemon(true);
      input.start();
      console.show(stopped);
    }
    console.conclude();
  }

  @Override
  public void changed(RowChange change) {
    if (change.join().equals(LAST)) {
      done.completeOnTimeout(true, SETTLING.toMillis(), TimeUnit.MILLISECONDS);
    } else if (terminal.outIsTerminal()) {
      rows.apply(change);
    } else {
      print(change);
    }
  }

  @Override
  public void rejected(Rejection rejection) {
    String command = Objects.toString(rejection.command(), "");
    if (command.startsWith("{")
        && "\"join\"".equals(JsonDocuments.members(command.getBytes(UTF_8)).get("op"))) {
      done.completeExceptionally(new UserException(rejection.reason()));
    } else if (!done.isDone()) {
      refuse(rejection.reason() + ": " + command);
    }
  }

  @Override
  public void failed(RuntimeException failure) {
    done.completeExceptionally(failure);
  }

  private void print(RowChange change) {
    try {
      if (change.row() == null) {
        lines.delete(SessionJson.write(change.key()));
      } else {
        lines.put(SessionJson.write(change.row()));
      }
      lines.flush();
    } catch (IOException e) {
      done.completeExceptionally(e);
    }
  }

  private void read(Session session, Duration patience) {
    try {
      SessionJoin join = session.join(JOIN, request);
      BufferedReader input =
          new BufferedReader(new InputStreamReader(terminal.in(), UTF_8.newDecoder()));
      long number = 1;
      for (String line; (line = input.readLine()) != null; number++) {
        try {
          if (!line.isBlank()) {
            ChangeLines.apply(line, join);
          }
        } catch (UserException e) {
          refuse(e.at("standard input:" + number).getMessage());
        }
      }
      if (!terminal.outIsTerminal()) {
        session
            .join(
                LAST,
                new JoinRequest(
                    request.right(), request.on(), List.of(session.id()), JoinKind.LEFT))
            .put(lastRow(session));
        done.completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS);
      }
    } catch (CharacterCodingException e) {
      done.completeExceptionally(new UserException("standard input is not UTF-8", e));
    } catch (IOException | RuntimeException e) {
      done.completeExceptionally(e);
    }
  }

  private Map<String, @Nullable Object> lastRow(Session session) {
    Map<String, @Nullable Object> row = new HashMap<>();
    request.on().forEach(column -> row.put(column, null));
    row.put(session.id(), 0);
    return row;
  }

  private void refuse(String reason) {
    refusals.add(reason);
    if (!terminal.outIsTerminal()) {
      terminal.warn(reason);
    }
  }

  private void show(BooleanSupplier stopped) throws IOException, InterruptedException {
    try (Screen screen = new Screen(terminal)) {
      while (!stopped.getAsBoolean() && !done.isDone()) {
        if (terminal.outIsTerminal()) {
          screen.draw(
              List.of(rows.grid()),
              refusals.isEmpty()
                  ? "type a row as JSON; Ctrl-C closes the session"
                  : "refused: " + refusals.get(refusals.size() - 1));
        }
        Thread.sleep(Screen.FRAME.toMillis());
      }
    }
  }

  private void conclude() throws IOException {
    try {
      if (!done.getNow(true)) {
        throw new UserException("the session got no answer")
            .hint("check that the pipeline is running");
      }
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof IOException failure)) {
        throw e;
      }
      PrintedRows.passOverClosedPipe(failure);
    }
    if (!refusals.isEmpty() && !terminal.outIsTerminal()) {
      throw new UserException(
          "%d of the input's lines %s refused"
              .formatted(refusals.size(), refusals.size() == 1 ? "was" : "were"));
    }
  }
}
