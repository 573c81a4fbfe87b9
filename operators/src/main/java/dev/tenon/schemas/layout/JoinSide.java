package dev.tenon.schemas.layout;

import dev.tenon.schemas.spec.JoinKind;

/** One of a join's two inputs. */
public enum JoinSide {
  LEFT,
  RIGHT;

  public JoinSide other() {
    return this == LEFT ? RIGHT : LEFT;
  }

  public <T> T of(T left, T right) {
    return this == LEFT ? left : right;
  }

  /** Whether this side's fields can reach the result. */
  public boolean shows(JoinKind how) {
    return this == LEFT || how.hasRightColumns();
  }

  /** Whether a row of this side, matched or not, is a result row without a partner. */
  public boolean standsAlone(JoinKind how, boolean matched) {
    if (matched) {
      return this == LEFT && how == JoinKind.SEMI;
    }
    return this == LEFT ? how.keepsUnmatchedLeft() : how.keepsUnmatchedRight();
  }
}
