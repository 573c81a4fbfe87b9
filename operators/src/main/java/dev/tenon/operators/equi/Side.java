package dev.tenon.operators.equi;

import dev.tenon.schemas.spec.JoinKind;

/** One of a join's two inputs. */
enum Side {
  LEFT,
  RIGHT;

  Side other() {
    return this == LEFT ? RIGHT : LEFT;
  }

  <T> T of(T left, T right) {
    return this == LEFT ? left : right;
  }

  /** Whether this side's fields can reach the result. */
  boolean shows(JoinKind how) {
    return this == LEFT || how.hasRightColumns();
  }

  /** Whether a row of this side, matched or not, is a result row without a partner. */
  boolean standsAlone(JoinKind how, boolean matched) {
    if (matched) {
      return this == LEFT && how == JoinKind.SEMI;
    }
    return this == LEFT ? how.keepsUnmatchedLeft() : how.keepsUnmatchedRight();
  }
}
