package dev.tenon.operators.view;

/** One of a join's two inputs. */
enum Side {
  LEFT,
  RIGHT;

  Side other() {
    return this == LEFT ? RIGHT : LEFT;
  }

  /** The number by which Resolve knows a row of this side. Rows that share one only wait longer. */
  int owner(int rowKeyHash) {
    return this == LEFT ? rowKeyHash : ~rowKeyHash;
  }
}
