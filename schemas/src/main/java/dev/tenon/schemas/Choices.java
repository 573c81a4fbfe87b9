package dev.tenon.schemas;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Words for a message about a name that is not one of the known ones. */
public final class Choices {
  private static final int MOST_LISTED = 30;

  private Choices() {}

  /** For "tickr": {@code time, ticker, bid; did you mean "ticker"?}. */
  public static String offer(String given, Collection<String> known) {
    String listed = String.join(", ", known.stream().limit(MOST_LISTED).toList());
    if (known.size() > MOST_LISTED) {
      listed += " and " + (known.size() - MOST_LISTED) + " more";
    }
    return listed
        + nearest(given, known).map(name -> "; did you mean \"" + name + "\"?").orElse("");
  }

  /** How users spell a constant: {@code exactly-once} for {@code EXACTLY_ONCE}. */
  public static String spell(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The constant that a word spells; any other word is refused. */
  public static <E extends Enum<E>> E pick(String what, String word, Collection<E> allowed) {
    for (E constant : allowed) {
      if (spell(constant).equalsIgnoreCase(word.strip())) {
        return constant;
      }
    }
    throw new UserException(what + " cannot be " + UserException.quote(word))
        .hint("it is one of " + offer(word, allowed.stream().map(Choices::spell).toList()));
  }

  private static Optional<String> nearest(String given, Collection<String> known) {
    String word = given.toLowerCase(Locale.ROOT);
    String best = null;
    int bestDistance = Math.min(word.length(), Math.max(2, word.length() / 3) + 1);
    for (String name : known) {
      if (Math.abs(name.length() - word.length()) < bestDistance && name.length() < 200) {
        int distance = editDistance(word, name.toLowerCase(Locale.ROOT));
        if (distance < bestDistance) {
          best = name;
          bestDistance = distance;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  private static int editDistance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
