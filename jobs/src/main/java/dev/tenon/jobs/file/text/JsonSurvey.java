package dev.tenon.jobs.file.text;

import com.fasterxml.jackson.core.JsonParser;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TextParser;
import java.io.IOException;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * The names in a stretch of JSON objects, in first-seen order, and the kinds of value under each.
 */
final class JsonSurvey {
  private enum Kind {
    NUMBER,
    BOOLEAN,
    STRING,
    /** A string such as "NaN" or "N/A", which can stand among numbers. */
    MARKER,
    NESTED
  }

  private static final class Field {
    final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    long lastRow = -1;
  }

  private final Map<String, Field> fields = new LinkedHashMap<>();
  private long rows;

  static JsonSurvey of(JsonObjects.Stretch stretch, List<String> nulls) throws IOException {
    JsonSurvey survey = new JsonSurvey();
    try (JsonObjects objects = stretch.open()) {
      try {
        JsonObjects.Visitor visitor = (name, value) -> survey.add(name, value, nulls);
        while (objects.next(visitor)) {
          survey.rows++;
        }
      } catch (UserException e) {
        throw e.at(stretch.place(objects.line()));
      }
    }
    return survey;
  }

  private void add(String name, JsonParser value, List<String> nulls) throws IOException {
    Field field = field(name);
    if (field.lastRow == rows) {
      throw new UserException("the object has the name " + UserException.quote(name) + " twice");
    }
    field.lastRow = rows;
    switch (value.currentToken()) {
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> field.kinds.add(Kind.NUMBER);
      case VALUE_TRUE, VALUE_FALSE -> field.kinds.add(Kind.BOOLEAN);
      case START_ARRAY, START_OBJECT -> field.kinds.add(Kind.NESTED);
      case VALUE_STRING -> {
        if (!field.kinds.contains(Kind.STRING) && !nulls.contains(value.getText())) {
          String text = value.getText();
          field.kinds.add(
              TextParser.isNullMarker(text) || NumberText.nonFinite(text) != null
                  ? Kind.MARKER
                  : Kind.STRING);
        }
      }
      default -> {}
    }
  }

  private Field field(String name) {
    Field field = fields.get(name);
    if (field == null) {
      if (name.isBlank()) {
        throw new UserException("the object has a field without a name");
      }
      if (fields.size() == Limits.COLUMNS) {
        throw new UserException(
            "the objects have more names than the limit of " + Limits.COLUMNS + " columns");
      }
      field = new Field();
      fields.put(name, field);
    }
    return field;
  }

  /** Adds what a later stretch of the file showed. */
  void merge(JsonSurvey later) {
    later.fields.forEach((name, field) -> field(name).kinds.addAll(field.kinds));
    rows += later.rows;
  }

  long rows() {
    return rows;
  }

  List<Column> columns() {
    return fields.entrySet().stream()
        .map(
            entry ->
                new Column(
                    entry.getKey(),
                    VarCharType.STRING_TYPE,
                    TextForm.of(form(entry.getValue().kinds))))
        .toList();
  }

  private static TextForm.Kind form(Set<Kind> kinds) {
    if (kinds.isEmpty()) {
      return TextForm.Kind.EMPTY;
    }
    if (EnumSet.of(Kind.STRING, Kind.MARKER).containsAll(kinds)) {
      return TextForm.Kind.TEXT;
    }
    boolean oneType =
        EnumSet.of(Kind.NUMBER, Kind.MARKER).containsAll(kinds)
            || kinds.equals(EnumSet.of(Kind.BOOLEAN));
    return oneType ? TextForm.Kind.UNREAD : TextForm.Kind.JSON;
  }
}
