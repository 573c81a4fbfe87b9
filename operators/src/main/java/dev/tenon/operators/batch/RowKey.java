package dev.tenon.operators.batch;

import dev.tenon.schemas.values.KeyBuffer;
import java.io.Serializable;
import org.apache.flink.api.common.functions.RuntimeContext;

/** Works out the key by which a row is shuffled and sorted. It is called once for each row. */
public interface RowKey extends Serializable {
  /** The row may go to any task. */
  int ANYWHERE = -1;

  /** The row is left out. */
  int DROP = -2;

  /** What travels with the key. */
  enum Cargo {
    POSITION_AND_ROW,
    POSITION,
    ROW
  }

  default void open(RuntimeContext context) {}

  /**
   * Writes the current row's key to an empty buffer. Of keys that are sorted together, none may be
   * a proper prefix of another.
   *
   * @return how many leading bytes of the key pick its task, or {@link #ANYWHERE} or {@link #DROP}
   */
  int write(Block.Cursor row, KeyBuffer key);

  default Cargo cargo() {
    return Cargo.POSITION_AND_ROW;
  }
}
