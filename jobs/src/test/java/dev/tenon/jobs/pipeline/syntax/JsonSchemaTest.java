package dev.tenon.jobs.pipeline.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.tenon.schemas.syntax.OptionKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the JSON Schema that editors use in step with the keys that the parser takes. */
class JsonSchemaTest {
  private static final Map<String, Object> SCALAR =
      Map.of("type", List.of("string", "number", "boolean", "null"));
  private static final Map<String, Object> VARIABLE = Map.of("type", "string", "pattern", "\\$\\{");

  @Test
  void thePublishedSchemaHasTheParsersKeys() throws IOException {
    Map<String, Object> schema = section(Keys.PIPELINE);
    schema.put("$schema", "http://json-schema.org/draft-07/schema#");
    schema.put("title", "Tenon pipeline");
    schema.put("required", List.of("tables"));
    String expected =
        new ObjectMapper()
                .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(schema)
            + "\n";
    Files.writeString(
        Files.createDirectories(Path.of("target")).resolve("pipeline.schema.json"), expected);

    assertThat(Path.of("../docs/pipeline.schema.json"))
        .as("after a change of keys, copy jobs/target/pipeline.schema.json to docs")
        .hasContent(expected);
  }

  private static Map<String, Object> section(List<OptionKey> keys) {
    Map<String, Object> properties = new HashMap<>();
    for (OptionKey key : keys) {
      Map<String, Object> property = new HashMap<>(value(key));
      property.put("description", key.help());
      properties.put(key.name(), property);
    }
    return new HashMap<>(
        Map.of("type", "object", "additionalProperties", false, "properties", properties));
  }

  private static Map<String, Object> value(OptionKey key) {
    return switch (key.shape()) {
      case TEXT ->
          key.value().contains("|") ? anyOf(Map.of("enum", choices(key)), VARIABLE) : SCALAR;
      case SWITCH -> anyOf(Map.of("type", "boolean"), VARIABLE);
      case NAMES, TEXTS -> oneOrList(SCALAR);
      case NAMES_OR_SECTIONS -> oneOrList(anyOf(SCALAR, section(key.children())));
      case PAIRS -> Map.of("type", "object");
      case SECTION ->
          key.equals(Keys.REGISTRY)
              ? anyOf(SCALAR, section(key.children()))
              : section(key.children());
      case NAMED_SECTIONS ->
          Map.of(
              "type",
              "object",
              "additionalProperties",
              key.name().equals("tables") ? kinds(Keys.TABLES) : oneOrList(kinds(Keys.OUTPUTS)));
    };
  }

  private static List<String> choices(OptionKey key) {
    return Stream.of(key.value().split("\\|"))
        .flatMap(word -> word.equals("null") ? Stream.of(word, null) : Stream.of(word))
        .toList();
  }

  private static Map<String, Object> kinds(List<List<OptionKey>> kinds) {
    List<Map<String, Object>> sections = new ArrayList<>();
    for (List<OptionKey> keys : kinds) {
      Map<String, Object> section = section(keys);
      section.put("required", List.of(keys.get(0).name()));
      sections.add(section);
    }
    return Map.of("oneOf", sections);
  }

  private static Map<String, Object> oneOrList(Map<String, Object> item) {
    return anyOf(item, Map.of("type", "array", "items", item));
  }

  private static Map<String, Object> anyOf(Map<String, Object> a, Map<String, Object> b) {
    return Map.of("anyOf", List.of(a, b));
  }
}
