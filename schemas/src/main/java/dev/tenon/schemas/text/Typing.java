package dev.tenon.schemas.text;

/** How much a text column needs the type that fits its values, from least to most. */
public enum Typing {
  NEVER,
  /** Its text will do for times that could be read in two ways. */
  WHERE_CLEAR,
  /** Values that could be read in two ways are refused. */
  ALWAYS,
  /** As {@link #ALWAYS}, and numbers may stand for times, since the column is used as one. */
  AS_TIME;

  /** The greater of two needs. */
  public Typing orMore(Typing other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
