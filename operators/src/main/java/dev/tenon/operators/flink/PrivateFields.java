package dev.tenon.operators.flink;

import org.apache.commons.lang3.reflect.FieldUtils;

/** Reads what Flink's own classes keep to themselves. */
public final class PrivateFields {
  private PrivateFields() {}

  public static Object read(Object owner, String field) {
    try {
      return FieldUtils.readField(owner, field, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new LinkageError(
          "this Flink's %s has no %s".formatted(owner.getClass().getName(), field), e);
    }
  }
}
