package dev.tenon.jobs.session;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Converts between JSON and plain Java values, without rounding a number. */
public final class SessionJson {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .registerModule(
              new SimpleModule().addSerializer(Temporal.class, ToStringSerializer.instance));
  private static final TypeReference<Map<String, @Nullable Object>> OBJECT =
      new TypeReference<>() {};

  private static final int LONGEST_PLAIN_SCALE = 40;

  private SessionJson() {}

  /** The key of a result. */
  record ResultKey(String session, String join, Map<String, @Nullable Object> key) {}

  public static byte[] write(Map<String, ?> object) {
    try {
      return JSON.writeValueAsBytes(object);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "a value cannot be sent as JSON: " + e.getOriginalMessage(), e);
    }
  }

  public static Map<String, @Nullable Object> object(byte[] json) throws IOException {
    return JSON.readValue(json, OBJECT);
  }

  /** A value of a row as a grid shows it: a number with all its digits, a nested one as JSON. */
  public static @Nullable String text(@Nullable Object value) {
    if (value instanceof BigDecimal number && Math.abs(number.scale()) < LONGEST_PLAIN_SCALE) {
      return number.toPlainString();
    }
    return value instanceof Map || value instanceof List
        ? JSON.valueToTree(value).toString()
        : Objects.toString(value, null);
  }

  static ResultKey resultKey(byte[] json) throws IOException {
    return JSON.readValue(json, ResultKey.class);
  }
}
