package dev.tenon.schemas;

import java.io.Serializable;
import java.time.ZoneId;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * A named, typed column. A column read from a text file is stored as its text, so that a value that
 * only passes through is never parsed or respelt.
 *
 * @param type what the values mean
 * @param text how the stored text spells them, or null if rows hold values of {@code type} itself
 * @param zone for instants, the named zone that their file gives them, if it does
 */
public record Column(String name, LogicalType type, @Nullable TextForm text, @Nullable ZoneId zone)
    implements Serializable {

  public Column(String name, LogicalType type, @Nullable TextForm text) {
    this(name, type, text, null);
  }

  /** A column whose rows hold values of a declared type. */
  public static Column of(String name, LogicalType type) {
    return new Column(name, type, null);
  }

  /** A text column whose values nobody has looked at, since nothing needs their type. */
  public static Column unread(String name) {
    return new Column(name, VarCharType.STRING_TYPE, TextForm.of(TextForm.Kind.UNREAD));
  }

  /** The type of this column's field in a row. */
  public LogicalType storedType() {
    return text == null ? type : VarCharType.STRING_TYPE;
  }

  /** Whether it is stored as text of this kind. */
  public boolean is(TextForm.Kind kind) {
    return text != null && text.kind() == kind;
  }

  public Column named(String newName) {
    return new Column(newName, type, text, zone);
  }

  public Column nullable() {
    return new Column(name, type.copy(true), text, zone);
  }

  /** With the zone that a file's metadata gives. An offset or an unknown name gives none. */
  public Column withZone(@Nullable String id) {
    boolean named = Times.isZoned(type) && id != null && ZoneId.getAvailableZoneIds().contains(id);
    return new Column(name, type, text, named ? ZoneId.of(id) : null);
  }

  /** A refusal of one of this column's values, with the column's name in front. */
  public UserException blame(UserException refusal) {
    return new UserException(
        "in column " + UserException.quote(name) + ", " + refusal.getMessage(), refusal);
  }

  /** The type as a message or plan shows it. */
  public String typeName() {
    return type.copy(true).asSummaryString();
  }
}
