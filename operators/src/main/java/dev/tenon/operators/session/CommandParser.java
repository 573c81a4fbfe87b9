package dev.tenon.operators.session;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one command from its JSON. A member that is null counts as left out. */
final class CommandParser {
  private static final List<String> MEMBERS =
      List.of("op", "join", "right", "on", "key", "how", "row");

  private final Map<String, String> texts = new HashMap<>();
  private final Map<String, List<String>> lists = new HashMap<>();
  private @Nullable Map<String, String> row;

  private CommandParser() {}

  static CheckedCommand parse(byte @Nullable [] json) {
    if (json == null) {
      throw new UserException("the command is empty");
    }
    if (json.length > Limits.ROW_BYTES) {
      throw new UserException(
          "the command has %d bytes; the limit is %d".formatted(json.length, Limits.ROW_BYTES));
    }
    return JsonDocuments.readObject(json, new CommandParser()::read);
  }

  private CheckedCommand read(JsonParser parser) throws IOException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      if (!MEMBERS.contains(name)) {
        throw new UserException("a command has no member " + UserException.quote(name))
            .hint("its members are " + Choices.offer(name, MEMBERS));
      }
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        switch (name) {
          case "row" -> row = members(parser);
          case "on", "key" -> lists.put(name, names(name, parser));
          default -> texts.put(name, text(name, parser));
        }
      }
    }
    return switch (Choices.pick(
        "op", need("op", texts.get("op")), List.of(CheckedCommand.Op.values()))) {
      case JOIN -> new CheckedCommand.Open(join(), definition());
      case PUT -> new CheckedCommand.Put(join(), need("row", row));
      case DELETE -> new CheckedCommand.Delete(join(), need("row", row));
      case DROP -> new CheckedCommand.Drop(join());
      case HEARTBEAT -> new CheckedCommand.Heartbeat();
      case CLOSE -> new CheckedCommand.Close();
    };
  }

  private String join() {
    return need("join", texts.get("join"));
  }

  private JoinDefinition definition() {
    return new JoinDefinition(
        need("right", texts.get("right")),
        need("on", lists.get("on")),
        need("key", lists.get("key")),
        Choices.pick(
            "how", texts.getOrDefault("how", "left"), List.of(JoinKind.LEFT, JoinKind.INNER)));
  }

  private static <T> T need(String name, @Nullable T value) {
    if (value == null || value.equals(List.of())) {
      throw new UserException("the command lacks " + UserException.quote(name));
    }
    return value;
  }

  private static String text(String name, JsonParser parser) throws IOException {
    if (!parser.hasToken(JsonToken.VALUE_STRING)) {
      throw new UserException(
          "%s must be text, not %s"
              .formatted(
                  UserException.quote(name), UserException.quote(JsonDocuments.copy(parser))));
    }
    return parser.getText();
  }

  /** A single name stands for a list of one. */
  private static List<String> names(String name, JsonParser parser) throws IOException {
    if (!parser.hasToken(JsonToken.START_ARRAY)) {
      return List.of(text(name, parser));
    }
    Set<String> names = new LinkedHashSet<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (!names.add(text(name, parser))) {
        throw new UserException(
            "%s names %s twice"
                .formatted(UserException.quote(name), UserException.quote(parser.getText())));
      }
    }
    return List.copyOf(names);
  }

  private static Map<String, String> members(JsonParser parser) throws IOException {
    if (!parser.hasToken(JsonToken.START_OBJECT)) {
      throw new UserException("\"row\" must be a JSON object");
    }
    return JsonDocuments.members(JsonDocuments.copy(parser).getBytes(StandardCharsets.UTF_8));
  }
}
