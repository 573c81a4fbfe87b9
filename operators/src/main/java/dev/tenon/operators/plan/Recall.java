package dev.tenon.operators.plan;

/** How a live table gives its rows to a consumer that is added later. */
public enum Recall {
  /** It reads its topic or file again. */
  READS_AGAIN,
  /** It sends the current rows from its state, by which it also knows which changes alter a row. */
  FROM_STATE,
  /** It keeps nothing, and passes on what its inputs recall. */
  FROM_INPUTS,
  /** Its old rows are gone. */
  NEVER
}
