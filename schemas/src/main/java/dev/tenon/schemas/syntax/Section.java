package dev.tenon.schemas.syntax;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The keys of one mapping or one command line, checked against those that are allowed there. */
public final class Section {
  private final Map<String, OptionValue> values = new HashMap<>();
  private final List<OptionKey> keys;
  private final String place;

  /** A section with no place is a command line, and its messages name flags. */
  public Section(OptionValue mapping, List<OptionKey> keys) {
    this.keys = keys;
    this.place = mapping.place();
    List<String> allowed = keys.stream().map(OptionKey::name).toList();
    for (OptionValue.Entry entry : mapping.mapping()) {
      if (!allowed.contains(entry.key())) {
        throw unknown(entry, allowed);
      }
      values.put(entry.key(), entry.value());
    }
  }

  /** Reads a mapping that is of one of several kinds, each named by its first key. */
  public static Section ofKind(String what, OptionValue mapping, List<List<OptionKey>> kinds) {
    List<String> written = mapping.mapping().stream().map(OptionValue.Entry::key).toList();
    List<List<OptionKey>> found =
        kinds.stream().filter(keys -> written.contains(keys.get(0).name())).toList();
    if (found.size() == 1) {
      return new Section(mapping, found.get(0));
    }
    List<String> names = kinds.stream().map(keys -> keys.get(0).name()).toList();
    for (OptionValue.Entry entry : mapping.mapping()) {
      if (kinds.stream().flatMap(List::stream).noneMatch(key -> key.name().equals(entry.key()))) {
        throw unknown(entry, names);
      }
    }
    throw new UserException(what + " needs exactly one of " + String.join(", ", names))
        .at(mapping.place());
  }

  private static UserException unknown(OptionValue.Entry entry, List<String> allowed) {
    return new UserException("unknown key " + UserException.quote(entry.key()))
        .hint("the keys here are " + Choices.offer(entry.key(), allowed))
        .at(entry.place());
  }

  private Section(Section own, Section defaults) {
    this.keys = own.keys;
    this.place = own.place;
    values.putAll(defaults.bySide());
    values.putAll(own.bySide());
  }

  /** This section, with another's values where it has none. */
  public Section over(Section defaults) {
    return new Section(this, defaults);
  }

  /**
   * The values, with a key such as {@code on} as the {@code left-on} and {@code right-on} it means.
   */
  private Map<String, OptionValue> bySide() {
    Map<String, OptionValue> split = new HashMap<>(values);
    values.forEach(
        (key, value) -> {
          List<String> sides = List.of("left-" + key, "right-" + key);
          if (keys.stream().map(OptionKey::name).anyMatch(sides::contains)
              && sides.stream().noneMatch(this::has)) {
            split.remove(key);
            sides.forEach(side -> split.put(side, value));
          }
        });
    return split;
  }

  public String kind() {
    return keys.get(0).name();
  }

  public boolean has(String key) {
    return values.containsKey(key);
  }

  public OptionValue value(String key) {
    OptionValue value = values.get(key);
    if (value == null) {
      throw refusal(spell(key) + " is missing");
    }
    return value;
  }

  public <T> T required(String key, Function<String, T> reader) {
    return value(key).scalar().as(reader);
  }

  public <T> Optional<T> optional(String key, Function<String, T> reader) {
    return has(key) ? Optional.of(required(key, reader)) : Optional.empty();
  }

  public String text(String key) {
    return value(key).scalar().required();
  }

  public @Nullable String textOrNull(String key) {
    return has(key) ? text(key) : null;
  }

  /** One of the words that the key's definition lists, in lower case. */
  public String word(String key, String fallback) {
    List<String> words = List.of(definition(key).value().split("\\|"));
    if (!has(key)) {
      return fallback;
    }
    // YAML reads the word null as no value.
    String word = Objects.toString(value(key).scalar().text(), "null");
    if (!words.contains(word.strip().toLowerCase(Locale.ROOT))) {
      throw new UserException(spell(key) + " cannot be " + UserException.quote(word))
          .hint("it is one of " + Choices.offer(word, words))
          .at(place.isEmpty() ? "" : value(key).place());
    }
    return word.strip().toLowerCase(Locale.ROOT);
  }

  public <E extends Enum<E>> E choice(String key, E fallback) {
    return Choices.pick(
        key, word(key, Choices.spell(fallback)), EnumSet.allOf(fallback.getDeclaringClass()));
  }

  public boolean isOn(String key) {
    return optional(
            key,
            text ->
                switch (text.toLowerCase(Locale.ROOT)) {
                  case "true", "yes" -> true;
                  case "false", "no" -> false;
                  default ->
                      throw new UserException(
                          key + " is true or false, not " + UserException.quote(text));
                })
        .orElse(false);
  }

  public List<OptionValue.Scalar> items(String key) {
    return has(key) ? value(key).list().stream().map(OptionValue::scalar).toList() : List.of();
  }

  public List<String> names(String key) {
    return items(key).stream().map(OptionValue.Scalar::required).toList();
  }

  public List<OptionValue.Entry> entries(String key) {
    return has(key) ? value(key).mapping() : List.of();
  }

  public Section section(String key) {
    return new Section(value(key), definition(key).children());
  }

  /** The key as this section's user writes it. */
  public String spell(String key) {
    return place.isEmpty() ? "--" + key : key;
  }

  public UserException refusal(String message) {
    return new UserException(message).at(place);
  }

  /** Makes a value of several keys, and puts this section's place in any refusal. */
  public <T> T placed(Supplier<T> maker) {
    try {
      return maker.get();
    } catch (UserException e) {
      throw e.at(place);
    }
  }

  private OptionKey definition(String key) {
    return keys.stream().filter(known -> known.name().equals(key)).findFirst().orElseThrow();
  }
}
