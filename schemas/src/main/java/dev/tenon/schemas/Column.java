package dev.tenon.schemas;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.Objects;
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
 * @param provenance what else its file says about it
 */
public record Column(
    String name,
    LogicalType type,
    @Nullable TextForm text,
    @Nullable ZoneId zone,
    Provenance provenance)
    implements Serializable {

  public Column(String name, LogicalType type, @Nullable TextForm text) {
    this(name, type, text, null, Provenance.NONE);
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
    return new Column(newName, type, text, zone, provenance);
  }

  public Column nullable() {
    return new Column(name, type.copy(true), text, zone, provenance);
  }

  /** With the zone that a file's metadata gives. An offset or an unknown name is only passed on. */
  public Column withZone(@Nullable String id) {
    if (!Times.isZoned(type) || id == null) {
      return this;
    }
    return ZoneId.getAvailableZoneIds().contains(id)
        ? new Column(name, type, text, ZoneId.of(id), provenance)
        : withForm(new Provenance.ShownIn(id));
  }

  /** The zone in which other programs are to show a column of instants. */
  public String shownZone() {
    return provenance.form() instanceof Provenance.ShownIn shown
        ? shown.zone()
        : Objects.toString(zone, "UTC");
  }

  public Column withProvenance(Provenance newProvenance) {
    return new Column(name, type, text, zone, newProvenance);
  }

  public Column withForm(Provenance.@Nullable Form form) {
    return withProvenance(new Provenance(form, provenance.pandasType()));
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
