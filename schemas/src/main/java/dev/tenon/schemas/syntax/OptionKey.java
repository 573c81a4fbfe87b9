package dev.tenon.schemas.syntax;

import java.util.List;

/**
 * One key of a pipeline file, which for a step or a file is also a flag of the file commands.
 *
 * @param value what the help shows for the value; choices are separated by "|"
 * @param children for a section, its keys; for named sections, the keys of each
 */
public record OptionKey(
    String name, Shape shape, String value, String help, List<OptionKey> children) {
  /** What a key's value looks like. */
  public enum Shape {
    TEXT,
    SWITCH,
    /** Column or table names. One name stands for a list of one; a flag takes them with commas. */
    NAMES,
    /** Texts that may hold commas. A flag is repeated. */
    TEXTS,
    /** Free names, each with a text. A flag is repeated, as NAME=TEXT. */
    PAIRS,
    SECTION,
    /** A name, or a list of names and sections. It is never a flag. */
    NAMES_OR_SECTIONS,
    /** Free names, each with a section. */
    NAMED_SECTIONS
  }

  public static OptionKey of(String name, Shape shape, String value, String help) {
    return new OptionKey(name, shape, value, help, List.of());
  }

  public static OptionKey text(String name, String value, String help) {
    return of(name, Shape.TEXT, value, help);
  }

  public static OptionKey names(String name, String value, String help) {
    return of(name, Shape.NAMES, value, help);
  }

  public static OptionKey toggle(String name, String help) {
    return of(name, Shape.SWITCH, "", help);
  }

  public static OptionKey section(String name, String help, List<OptionKey> children) {
    return new OptionKey(name, Shape.SECTION, "", help, children);
  }
}
