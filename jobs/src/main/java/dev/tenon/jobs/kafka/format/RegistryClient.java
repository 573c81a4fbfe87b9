package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroSchemas;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Calls a schema registry's REST interface. Only an answer that blames the record is a {@link
 * UserException}; every other failure is an {@link IOException}, so that an outage or a wrong
 * password never turns good records into rejects.
 */
final class RegistryClient {
  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int NO_SUCH_SCHEMA = 40403;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final SchemaRegistry registry;
  private final Map<Integer, List<String>> texts = new HashMap<>();
  private @Nullable HttpClient http;

  RegistryClient(SchemaRegistry registry) {
    this.registry = registry;
  }

  /** The Avro schema with an id, with the schemas that it refers to filled in. */
  Schema schema(int id) throws IOException {
    if (!texts.containsKey(id)) {
      String action = "fetch schema " + id;
      Answer answer = call(request("/schemas/ids/" + id).GET(), action);
      if (answer.body().path("error_code").asInt() == NO_SUCH_SCHEMA) {
        throw new UserException("the schema registry has no schema " + id);
      }
      JsonNode found = require(answer, "schema", action);
      String type = found.path("schemaType").asText("AVRO");
      if (!type.equals("AVRO")) {
        throw new UserException("schema %d of the registry is %s, not Avro".formatted(id, type));
      }
      List<String> collected = new ArrayList<>();
      collect(found, new HashSet<>(), collected);
      texts.put(id, collected);
    }
    return AvroSchemas.parse(requireNonNull(texts.get(id)));
  }

  /** Adds a schema to a subject unless it is there, and returns its id. */
  int register(String subject, Schema schema) throws IOException {
    String action = "register a schema for " + subject;
    String body = JSON.createObjectNode().put("schema", schema.toString()).toString();
    HttpRequest.Builder request =
        request(subjectPath(subject) + "/versions")
            .header("Content-Type", MEDIA_TYPE)
            .POST(HttpRequest.BodyPublishers.ofString(body));
    return require(call(request, action), "id", action).path("id").asInt();
  }

  private void collect(JsonNode schema, Set<String> seen, List<String> collected)
      throws IOException {
    for (JsonNode reference : schema.path("references")) {
      String subject = reference.path("subject").asText();
      if (seen.add(reference.path("name").asText())) {
        String path = subjectPath(subject) + "/versions/" + reference.path("version").asInt();
        String action = "fetch the schema of " + subject;
        collect(require(call(request(path).GET(), action), "schema", action), seen, collected);
      }
    }
    collected.add(schema.path("schema").asText());
  }

  private static String subjectPath(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }

  private HttpRequest.Builder request(String path) {
    URI uri = URI.create(registry.url().toString().replaceFirst("/+$", "") + path);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri).timeout(PATIENCE).header("Accept", MEDIA_TYPE);
    if (registry.user() != null) {
      String credentials = registry.user() + ":" + Objects.toString(registry.password(), "");
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
    }
    return request;
  }

  private record Answer(int status, JsonNode body) {}

  private Answer call(HttpRequest.Builder request, String action) throws IOException {
    if (http == null) {
      http =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(PATIENCE)
              .build();
    }
    HttpResponse<byte[]> response;
    try {
      response = http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    } catch (IOException e) {
      throw new IOException(
          "cannot %s: the schema registry at %s does not answer (%s)"
              .formatted(action, registry, e),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted; cannot " + action);
    }
    try {
      return new Answer(response.statusCode(), JSON.readTree(response.body()));
    } catch (JacksonException errorPage) {
      return new Answer(response.statusCode(), JSON.missingNode());
    }
  }

  private JsonNode require(Answer answer, String member, String action) throws IOException {
    if (answer.status() == 200 && answer.body().has(member)) {
      return answer.body();
    }
    String reason =
        answer.status() == 401 || answer.status() == 403
            ? "check the user and password under schema-registry"
            : answer.body().path("message").asText("that is not the answer of a registry");
    throw new IOException(
        "cannot %s: the schema registry at %s answers with status %d: %s"
            .formatted(action, registry, answer.status(), reason));
  }
}
