package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** The part of a schema registry's REST interface that clients of a topic use, on loopback. */
public final class FakeRegistry implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String AUTHORIZATION =
      "Basic " + Base64.getEncoder().encodeToString("desk:s3cret".getBytes(UTF_8));

  final Map<String, List<Integer>> subjects = new ConcurrentHashMap<>();
  final AtomicInteger requests = new AtomicInteger();
  volatile boolean down;
  final Set<String> softDeleted = ConcurrentHashMap.newKeySet();

  /** The answers about the context {@code .other}, whose ids start at 1 again, by subject. */
  final Map<String, String> otherContext = new LinkedHashMap<>();

  private final List<ObjectNode> schemas = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  public FakeRegistry() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  /** The line of a pipeline file that names it. */
  public String setting() {
    return "schema-registry: {url: \"%s\", user: desk, password: s3cret}\n"
        .formatted(login("").url());
  }

  SchemaRegistry login(String password) {
    return new SchemaRegistry(
        URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/"), "desk", password);
  }

  /** Registers a schema that refers to the first version of other subjects, and returns its id. */
  public int register(String subject, String schema, String... references) {
    ObjectNode entry = JSON.createObjectNode().put("schema", schema);
    for (String other : references) {
      entry
          .withArray("references")
          .addObject()
          .put("name", other)
          .put("subject", other)
          .put("version", 1);
    }
    if (!schemas.contains(entry)) {
      schemas.add(entry);
    }
    int id = schemas.indexOf(entry) + 1;
    subjects.computeIfAbsent(subject, name -> new CopyOnWriteArrayList<>()).add(id);
    return id;
  }

  private void answer(HttpExchange call) throws IOException {
    requests.incrementAndGet();
    List<String> path = List.of(call.getRequestURI().getPath().split("/", -1));
    String query = Objects.toString(call.getRequestURI().getQuery(), "");
    if (down) {
      reply(call, 503, "<html>Service Unavailable</html>");
    } else if (!AUTHORIZATION.equals(call.getRequestHeaders().getFirst("Authorization"))) {
      reply(call, 401, "{\"error_code\": 401, \"message\": \"Unauthorized\"}");
    } else if (call.getRequestMethod().equals("POST")) {
      String schema = JSON.readTree(call.getRequestBody()).path("schema").asText();
      if (path.get(2).startsWith("frozen")) {
        reply(
            call,
            409,
            "{\"error_code\": 409, \"message\": \"Incompatible with an earlier schema\"}");
      } else {
        reply(call, 200, "{\"id\": " + register(path.get(2), schema) + "}");
      }
    } else if (path.get(1).equals("subjects")
        && otherContext.containsKey(path.get(2).replace(":.other:", ""))
        && path.get(2).startsWith(":.other:")) {
      reply(call, 200, otherContext.get(path.get(2).replace(":.other:", "")));
    } else if (path.get(1).equals("schemas")
        && otherContext.containsKey(query.replace("subject=", ""))) {
      reply(call, 200, otherContext.get(query.replace("subject=", "")));
    } else if (path.get(1).equals("subjects")
        && (!subjects.containsKey(path.get(2))
            || (softDeleted.contains(path.get(2)) && !query.equals("deleted=true")))) {
      reply(call, 404, "{\"error_code\": 40401, \"message\": \"Subject not found\"}");
    } else if (path.get(1).equals("subjects")) {
      int id = subjects.get(path.get(2)).get(Integer.parseInt(path.get(4)) - 1);
      reply(call, 200, schemas.get(id - 1).toString());
    } else if (!path.get(1).equals("schemas")) {
      reply(call, 404, "{\"error_code\": 404, \"message\": \"HTTP 404 Not Found\"}");
    } else if (Integer.parseInt(path.get(3)) > schemas.size()) {
      reply(call, 404, "{\"error_code\": 40403, \"message\": \"Schema not found\"}");
    } else {
      reply(call, 200, schemas.get(Integer.parseInt(path.get(3)) - 1).toString());
    }
  }

  private static void reply(HttpExchange call, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    call.sendResponseHeaders(status, bytes.length);
    try (OutputStream out = call.getResponseBody()) {
      out.write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
