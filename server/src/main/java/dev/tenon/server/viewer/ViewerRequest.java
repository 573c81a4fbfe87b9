package dev.tenon.server.viewer;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A viewer's message. The manual says which members each {@code op} has. */
record ViewerRequest(
    @Nullable String op,
    @Nullable String id,
    long tag,
    @Nullable String table,
    int first,
    @Nullable Integer count,
    @Nullable List<String> columns,
    @Nullable List<SortBy> sort,
    @Nullable Map<String, String> filter,
    @Nullable String format,
    @Nullable Long line,
    @Nullable Map<String, @Nullable Object> row) {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

  enum Op {
    VIEWPORT,
    EXPORT,
    TICKET,
    PUT,
    DELETE,
    OVERVIEW,
    CLOSE
  }

  record SortBy(@Nullable String column, boolean descending) {}

  static ViewerRequest parse(String json) {
    try {
      return need("op", JSON.readValue(json, ViewerRequest.class));
    } catch (UnrecognizedPropertyException e) {
      List<String> known = e.getKnownPropertyIds().stream().map(String::valueOf).sorted().toList();
      throw new UserException("there is no member " + UserException.quote(e.getPropertyName()), e)
          .hint("the members are " + Choices.offer(e.getPropertyName(), known));
    } catch (JsonProcessingException e) {
      throw new UserException(
          e instanceof JsonMappingException wrong && !wrong.getPath().isEmpty()
              ? "the member \"%s\" has the wrong form"
                  .formatted(wrong.getPath().get(0).getFieldName())
              : "the message is not one JSON object",
          e);
    }
  }

  static <T> T need(String member, @Nullable T value) {
    if (value == null) {
      throw new UserException("the message lacks " + UserException.quote(member));
    }
    return value;
  }

  Op operation() {
    return Choices.pick("op", need("op", op), List.of(Op.values()));
  }

  String checkedId() {
    String given = need("id", id);
    ViewerLimits.check(given.length(), ViewerLimits.ID_CHARS, "characters in an id");
    return given;
  }
}
