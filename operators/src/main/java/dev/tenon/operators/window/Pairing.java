package dev.tenon.operators.window;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.JoinKind;
import java.io.Serializable;

/** The pairs of a window, checked against its tables. */
record Pairing(BoundWindow window, JoinLayout layout) implements Serializable {
  static Pairing of(String name, BoundWindow window) {
    return new Pairing(window, JoinLayout.of(name, window.left(), window.right(), window.spec()));
  }

  JoinKind how() {
    return window.spec().how();
  }

  /** The result. It has the left's time if every row has a left. */
  TableSchema schema() {
    return how().keepsUnmatchedRight()
        ? layout.schema()
        : window.sides().withLeftTime(layout.schema());
  }

  /** Whether a left row is a result by itself. */
  boolean standsAlone(boolean matched) {
    return matched ? how() == JoinKind.SEMI : how().keepsUnmatchedLeft();
  }
}
