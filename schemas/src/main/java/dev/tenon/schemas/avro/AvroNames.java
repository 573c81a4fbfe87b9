package dev.tenon.schemas.avro;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.Schema;

/** Gives columns names that Avro allows, and keeps the real ones beside them. */
final class AvroNames {
  /** The property of a field that holds its column's name, where that is not the field's. */
  static final String COLUMN = "tenon.column";

  private AvroNames() {}

  static String column(Schema.Field field) {
    return Objects.requireNonNullElse(field.getProp(COLUMN), field.name());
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
