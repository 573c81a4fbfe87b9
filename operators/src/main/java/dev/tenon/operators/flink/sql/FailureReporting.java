package dev.tenon.operators.flink.sql;

import java.io.Serializable;

/** A function that in a live query tells of a failure, where in a batch it would throw. */
public interface FailureReporting {
  /** A copy that does so. */
  FailureReporting reportingTo(Listener failures);

  /** Makes a reject of a failure. */
  interface Listener extends Serializable {
    void failed(String problem);
  }
}
