package dev.tenon.schemas.avro;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Gives columns names that Avro allows, and keeps the real ones beside them. */
final class AvroNames {
  /** The property of a field that holds its column's name, where that is not the field's. */
  static final String COLUMN = "tenon.column";

  private AvroNames() {}

  static String column(Schema.Field field) {
    return Objects.requireNonNullElse(field.getProp(COLUMN), field.name());
  }

  /** The field that has this name, or holds the column of this name. */
  static Schema.@Nullable Field find(Schema record, String name) {
    return Stream.concat(
            Stream.ofNullable(record.getField(allowed(name))), record.getFields().stream())
        .filter(field -> field.name().equals(name) || column(field).equals(name))
        .findFirst()
        .orElse(null);
  }

  /** Likewise, but a schema written by hand may have {@code unit_price} for "unit price". */
  static Schema.@Nullable Field fieldFor(Schema record, String column) {
    Schema.Field field = find(record, column);
    return field != null ? field : record.getField(allowed(column));
  }

  /** Allowed and distinct names. A name that is allowed stays, whatever comes before it. */
  static List<String> allowed(List<String> names) {
    Set<String> taken = new HashSet<>(names);
    List<String> result = new ArrayList<>();
    for (String name : names) {
      String stem = allowed(name);
      String candidate = stem;
      for (int n = 2; !stem.equals(name) && !taken.add(candidate); n++) {
        candidate = stem + "_" + n;
      }
      result.add(candidate);
    }
    return result;
  }

  static String allowed(String name) {
    String plain = name.replaceAll("[^A-Za-z0-9_]", "_");
    return plain.isEmpty() || Character.isDigit(plain.charAt(0)) ? "_" + plain : plain;
  }
}
