package dev.tenon.jobs.file.infer;

import org.jspecify.annotations.Nullable;

/** What the rest of a pipeline has to say about one input's columns. */
public interface OtherInputs {
  /** For an input that is read by itself. */
  OtherInputs NONE =
      new OtherInputs() {
        @Override
        public boolean meet(String column) {
          return false;
        }

        @Override
        public @Nullable Boolean dayFirst(String column) {
          return null;
        }
      };

  /** Whether a step or an expression asks for the column by its name. */
  boolean meet(String column);

  /** Whether their dates in a column of this name have the day first, if they show it and agree. */
  @Nullable Boolean dayFirst(String column);
}
