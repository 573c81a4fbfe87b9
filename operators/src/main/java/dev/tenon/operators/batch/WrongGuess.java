package dev.tenon.operators.batch;

/**
 * Fails a job that was planned on a guess which its rows disprove. Nothing has been published by
 * then, so whoever allowed the guess runs the job again without it.
 */
public final class WrongGuess extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What a plan may take for granted, as long as its job checks it. */
  public enum Guess {
    /** Samples of a CSV file show its types, and no value in it has a line break. */
    TEXT,

    /**
     * Inputs whose samples are in order are so throughout, and what a task must hold fits in
     * memory.
     */
    ORDER
  }

  private final Guess guess;

  public WrongGuess(Guess guess, String evidence) {
    super(evidence);
    this.guess = guess;
  }

  public Guess guess() {
    return guess;
  }
}
