package dev.tenon.server.http;

import static java.util.Objects.requireNonNull;

import dev.tenon.server.table.EventLoop;
import dev.tenon.server.viewer.Viewer;
import dev.tenon.server.viewer.Viewers;
import java.nio.ByteBuffer;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.StatusCode;
import org.jspecify.annotations.Nullable;

/**
 * Passes a WebSocket's events to its viewer on the event loop. It reads the next message only when
 * the viewer has dealt with the last, so every connection has its turn. Jetty needs it public.
 */
public final class ViewerSocket implements Session.Listener {
  private final Viewers viewers;
  private final EventLoop loop;
  private final int mostViewers;
  private @Nullable Session session;
  private @Nullable Viewer viewer;

  ViewerSocket(Viewers viewers, EventLoop loop, int mostViewers) {
    this.viewers = viewers;
    this.loop = loop;
    this.mostViewers = mostViewers;
  }

  @Override
  public void onWebSocketOpen(Session opened) {
    session = opened;
    loop.execute(
        () -> {
          if (viewers.count() < mostViewers) {
            viewer = viewers.connect((message, sent) -> send(opened, message, sent));
            opened.demand();
          } else {
            opened.close(
                StatusCode.TRY_AGAIN_LATER,
                "the server has its limit of %d viewers".formatted(mostViewers),
                Callback.NOOP);
          }
        });
  }

  private void send(Session to, String message, Runnable sent) {
    to.sendText(message, Callback.from(() -> loop.execute(sent), failure -> to.disconnect()));
  }

  @Override
  public void onWebSocketText(String message) {
    loop.execute(
        () -> {
          if (viewer != null) {
            viewer.receive(message, requireNonNull(session)::demand);
          }
        });
  }

  @Override
  public void onWebSocketPartialBinary(ByteBuffer payload, boolean last, Callback callback) {
    callback.succeed();
    requireNonNull(session).close(StatusCode.BAD_DATA, "messages are JSON text", Callback.NOOP);
  }

  /** Jetty closes the connection after an error, and would log one that nobody takes. */
  @Override
  public void onWebSocketError(Throwable cause) {}

  @Override
  public void onWebSocketClose(int status, String reason, Callback callback) {
    loop.execute(
        () -> {
          if (viewer != null) {
            viewer.close();
            viewer = null;
          }
        });
    callback.succeed();
  }
}
