package dev.tenon.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.serve.ViewServer;
import dev.tenon.schemas.UserException;
import java.net.InetAddress;
import java.net.URI;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.URIUtil;
import org.jspecify.annotations.Nullable;

/**
 * Decides who is let in. The {@code Host} must be a name of this server, so that another site
 * cannot point its own name here; an {@code Origin} must be the page's own; and data needs the
 * token.
 */
public final class Gate {
  private static final String TOKEN_PROTOCOL = "token.";

  private final String token;
  private final Set<String> hosts = new HashSet<>(List.of("localhost", "127.0.0.1", "[::1]"));
  private final @Nullable String publicOrigin;

  /** Refuses options under which nobody could connect, and a token that is easily guessed. */
  public Gate(ViewServer.Options options, InetAddress listening) {
    token = requireNonNullElse(options.token(), randomToken());
    if (!token.matches("[\\w-]{20,200}")) {
      throw new UserException("TENON_TOKEN must be 20 to 200 letters, digits, - and _");
    }
    URI url = options.publicUrl();
    if (url == null && listening.isAnyLocalAddress()) {
      throw new UserException(
              "--listen " + options.host() + " does not say how viewers name the server")
          .hint("add --public-url, as in --public-url https://desk.example.com");
    }
    if (url != null
        && (url.getHost() == null
            || !List.of("http", "https").contains(String.valueOf(url.getScheme())))) {
      throw new UserException("--public-url must be like https://desk.example.com");
    }
    hosts.add(HostPort.normalizeHost(options.host()).toLowerCase(Locale.ROOT));
    if (url != null) {
      hosts.add(url.getHost().toLowerCase(Locale.ROOT));
    }
    publicOrigin = url == null ? null : origin(url);
  }

  public String token() {
    return token;
  }

  /** Why a request of any kind is refused, if it is. The port is free, since tunnels change it. */
  Optional<String> objection(Request request) {
    String host = request.getHeaders().get(HttpHeader.HOST);
    if (host == null || !hosts.contains(Request.getServerName(request).toLowerCase(Locale.ROOT))) {
      return Optional.of("this server does not go by that name; see tenon serve --public-url");
    }
    String origin = request.getHeaders().get(HttpHeader.ORIGIN);
    return origin == null
            || origin.equalsIgnoreCase("http://" + host)
            || origin.equalsIgnoreCase(publicOrigin)
        ? Optional.empty()
        : Optional.of("pages from elsewhere may not use this server");
  }

  /** A browser's WebSocket can set no header, so it offers the token as a subprotocol. */
  boolean hasToken(Request request) {
    return matches("Bearer " + token, request.getHeaders().getValuesList(HttpHeader.AUTHORIZATION))
        || matches(
            TOKEN_PROTOCOL + token,
            request.getHeaders().getCSV(HttpHeader.SEC_WEBSOCKET_SUBPROTOCOL, false));
  }

  private static boolean matches(String secret, List<String> given) {
    return given.stream()
        .anyMatch(text -> MessageDigest.isEqual(secret.getBytes(UTF_8), text.getBytes(UTF_8)));
  }

  private static String origin(URI url) {
    boolean usualPort =
        url.getPort() < 0 || url.getPort() == URIUtil.getDefaultPortForScheme(url.getScheme());
    return url.getScheme() + "://" + url.getHost() + (usualPort ? "" : ":" + url.getPort());
  }

  private static String randomToken() {
    byte[] bytes = new byte[16];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
