package dev.tenon.schemas.text;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a file as a whole suggests about the mark in a number such as {@code 1,075}.
 *
 * @param separator what separates its fields; a space if nothing does. Semicolons go with decimal
 *     commas
 * @param decimalPoints whether it has a number such as 12.5, which reads only with a decimal point
 * @param decimalCommas whether it has one such as 12,5
 */
public record Punctuation(char separator, boolean decimalPoints, boolean decimalCommas)
    implements Serializable {
  public static final Punctuation UNKNOWN = new Punctuation(' ', false, false);

  /** With what one of the file's values shows. */
  public Punctuation with(String value) {
    if (value.indexOf('.') < 0 && value.indexOf(',') < 0) {
      return this;
    }
    boolean point = NumberText.exact(value, false) != null;
    boolean comma = NumberText.exact(value, true) != null;
    return point == comma ? this : and(new Punctuation(separator, point, comma));
  }

  boolean semicolons() {
    return separator == ';';
  }

  /**
   * Whether the comma is the decimal mark in a column that reads both ways, or null if the file
   * does not say or says both.
   *
   * @param onlyCommas whether the column has commas and no points
   */
  @Nullable Boolean prefersComma(boolean onlyCommas) {
    Boolean usual = semicolons() == onlyCommas ? (Boolean) onlyCommas : null;
    if (decimalPoints == decimalCommas) {
      return usual;
    }
    boolean disputed =
        usual != null && usual != decimalCommas && (semicolons() || separator == ',');
    return disputed ? null : (Boolean) decimalCommas;
  }

  public Punctuation and(Punctuation other) {
    return new Punctuation(
        separator == ' ' ? other.separator : separator,
        decimalPoints || other.decimalPoints,
        decimalCommas || other.decimalCommas);
  }
}
