package dev.tenon.operators.plan;

/** How a live table gives its rows to a consumer that is added or rebuilt later. */
public enum Recall {
  /** It reads its topic or file again. */
  READS_AGAIN,
  /** It sends the current rows from its state, by which it also knows which changes alter a row. */
  FROM_STATE,
  /** It keeps nothing, and passes on what its inputs recall. */
  FROM_INPUTS,
  /** It keeps only its other inputs' rows, and passes on what its first input recalls. */
  FROM_FIRST_INPUT,
  /** It makes its rows and its state again from its inputs, and knows which rows it had sent. */
  REPLAYS,
  /** It can only start over, for all its consumers. */
  NEVER
}
