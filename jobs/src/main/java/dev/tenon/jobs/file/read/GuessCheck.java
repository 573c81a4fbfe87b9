package dev.tenon.jobs.file.read;

import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.schemas.text.SampledType;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.function.Consumer;

/** Checks every value of one of a file's columns against the type that a sample gave it. */
record GuessCheck(String column, int field, SampledType type) implements Serializable {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Takes the file's batches, from one thread. */
  Consumer<ColumnBatch> start() {
    SampledType.Check check = type.new Check();
    byte[] word = new byte[Long.BYTES];
    return batch -> {
      ColumnVector vector = batch.vector(field);
      long[] slots = vector.slots();
      for (int row = 0; row < batch.rowCount(); row++) {
        long slot = slots[row];
        if (slot < 0) {
          WORDS.set(word, 0, slot);
          check.add(word, 0, ColumnVector.lengthOf(slot));
        } else if (slot > 0) {
          check.add(vector.heap(), (int) (slot >> 32), (int) slot);
        }
      }
      if (!check.holds()) {
        throw new WrongGuess(
            WrongGuess.Guess.TEXT, column + " has values unlike those that were sampled");
      }
    };
  }
}
