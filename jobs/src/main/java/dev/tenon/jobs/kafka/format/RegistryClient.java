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

  /** The registry's own codes for a subject, a version and a schema that it does not have. */
  private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

  private static final ObjectMapper JSON = new ObjectMapper();

  private final SchemaRegistry registry;
  private final Map<String, List<String>> texts = new HashMap<>();
  private @Nullable HttpClient http;

  RegistryClient(SchemaRegistry registry) {
    this.registry = registry;
  }

  /**
   * The Avro schema with an id, with the schemas that it refers to filled in. Ids are unique only
   * within a context, which the registry finds by the subject.
   */
  Schema schema(String subject, int id) throws IOException {
    String path = "/schemas/ids/" + id;
    String query = "?subject=" + encoded(subject);
    if (!texts.containsKey(path + query)) {
      String action = "fetch schema " + id;
      Answer answer = call(request(path + query).GET(), action);
      if (answer.isMissing()) {
        // The producer names its subjects in another way than by topic.
        answer = call(request(path).GET(), action);
      }
      if (answer.isMissing()) {
        throw new UserException("the schema registry has no schema " + id);
      }
      JsonNode found = require(answer, "schema", action);
      String type = found.path("schemaType").asText("AVRO");
      if (!type.equals("AVRO")) {
        throw new UserException("schema %d of the registry is %s, not Avro".formatted(id, type));
      }
      String owner = found.path("subject").asText();
      if (owner.isEmpty() && !found.path("references").isEmpty()) {
        Answer uses = call(request(path + "/versions" + query + "&deleted=true").GET(), action);
        owner = uses.body().path(0).path("subject").asText();
      }
      List<String> collected = new ArrayList<>();
      collect(found, owner, new HashSet<>(), collected);
      texts.put(path + query, collected);
    }
    return AvroSchemas.parse(requireNonNull(texts.get(path + query)));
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

  /** A reference is in the context of the subject that makes it, unless it names another. */
  private void collect(JsonNode schema, String owner, Set<String> seen, List<String> collected)
      throws IOException {
    String context = owner.startsWith(":.") ? owner.substring(0, owner.indexOf(':', 1) + 1) : "";
    for (JsonNode reference : schema.path("references")) {
      String named = reference.path("subject").asText();
      String subject = named.startsWith(":.") ? named : context + named;
      int version = reference.path("version").asInt();
      if (seen.add(reference.path("name").asText())) {
        String action = "fetch the schema of " + subject;
        String path = subjectPath(subject) + "/versions/" + version + "?deleted=true";
        Answer answer = call(request(path).GET(), action);
        if (answer.isMissing()) {
          throw new UserException(
              "its schema refers to version %d of %s, which the schema registry does not have"
                  .formatted(version, subject));
        }
        collect(require(answer, "schema", action), subject, seen, collected);
      }
    }
    collected.add(schema.path("schema").asText());
  }

  private static String subjectPath(String subject) {
    return "/subjects/" + encoded(subject);
  }

  private static String encoded(String subject) {
    return URLEncoder.encode(subject, UTF_8).replace("+", "%20");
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

  private record Answer(int status, JsonNode body) {
    boolean isMissing() {
      return NOT_FOUND.contains(body.path("error_code").asInt());
    }
  }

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
