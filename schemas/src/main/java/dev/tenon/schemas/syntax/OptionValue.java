package dev.tenon.schemas.syntax;

import dev.tenon.schemas.UserException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the user wrote for one key, and where. Every scalar is still text. */
public sealed interface OptionValue {
  /** As {@code file:line:column}, or the flag's name. */
  String place();

  /** One text; null where YAML has nothing, {@code ~} or a bare {@code null}. */
  record Scalar(@Nullable String text, String place) implements OptionValue {
    /** Reads the text, and puts this place in any refusal. */
    public <T> T as(Function<String, T> reader) {
      try {
        if (text == null) {
          throw new UserException("a value is missing here");
        }
        return reader.apply(text);
      } catch (UserException e) {
        throw e.at(place);
      }
    }

    public String required() {
      return as(Function.identity());
    }
  }

  /** A list. */
  record Items(List<OptionValue> items, String place) implements OptionValue {}

  /** Keys with values, in the order written. */
  record Entries(List<Entry> entries, String place) implements OptionValue {}

  /** One key, where it stands, and its value. */
  record Entry(String key, String place, OptionValue value) {}

  default Scalar scalar() {
    if (this instanceof Scalar scalar) {
      return scalar;
    }
    throw new UserException(
            "expected one value here, not a " + (this instanceof Items ? "list" : "mapping"))
        .at(place());
  }

  /** One value stands for a list of one. */
  default List<OptionValue> list() {
    return this instanceof Items list ? list.items() : List.of(this);
  }

  /** The entries of a mapping. A key that is there twice is refused. */
  default List<Entry> mapping() {
    if (this instanceof Scalar scalar && scalar.text() == null) {
      return List.of();
    }
    if (!(this instanceof Entries mapping)) {
      throw new UserException("expected keys and values here, as in {key: value}").at(place());
    }
    Set<String> seen = new HashSet<>();
    for (Entry entry : mapping.entries()) {
      if (!seen.add(entry.key())) {
        throw new UserException(UserException.quote(entry.key()) + " is given twice")
            .at(entry.place());
      }
    }
    return mapping.entries();
  }
}
