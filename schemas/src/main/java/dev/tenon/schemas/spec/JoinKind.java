package dev.tenon.schemas.spec;

/** Which rows a join keeps. */
public enum JoinKind {
  INNER,
  LEFT,
  RIGHT,
  FULL,
  /** Left rows that have a match, once each, without the right's columns. */
  SEMI,
  /** Left rows that have no match, without the right's columns. */
  ANTI;

  public boolean keepsUnmatchedLeft() {
    return this == LEFT || this == FULL || this == ANTI;
  }

  public boolean keepsUnmatchedRight() {
    return this == RIGHT || this == FULL;
  }

  public boolean hasRightColumns() {
    return this != SEMI && this != ANTI;
  }
}
