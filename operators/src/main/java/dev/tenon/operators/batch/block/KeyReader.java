package dev.tenon.operators.batch.block;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.RowAssembler;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads the keys of a table's batches. They are the bytes that the encoder gives, and the usual
 * ones are worked out from their slots alone.
 *
 * @param nullsEqual whether a row with a null in its key has a key all the same
 */
public record KeyReader(TableSchema table, KeyEncoder encoder, boolean nullsEqual)
    implements Serializable {
  /** By some of a table's columns, with nulls equal. */
  public static KeyReader of(TableSchema table, int[] columns) {
    return new KeyReader(table, KeyEncoder.of(table, columns), true);
  }

  public KeyVector read(ColumnBatch batch) {
    int count = batch.rowCount();
    int[] positions = encoder.positions();
    ColumnBatch columns = batch.select(positions);
    long[] words = new long[count];
    if (positions.length > 0 && !readWords(columns.vector(0), words)) {
      return complete(columns, words);
    }
    for (int row = 0; row < count; row++) {
      words[row] ^= Long.MIN_VALUE;
    }
    return new KeyVector(words, null);
  }

  /** Leaves 0 for each key that the encoder must give, and returns whether there is none. */
  private boolean readWords(ColumnVector vector, long[] words) {
    long[] slots = vector.slots();
    switch (encoder.plain()) {
      case TEXT -> {
        for (int row = 0; row < words.length; row++) {
          long slot = slots[row];
          words[row] = slot < 0 ? KeyBuffer.escapedWord(slot, ColumnVector.lengthOf(slot)) : 0;
        }
      }
      case BIGINT -> {
        for (int row = 0; row < words.length; row++) {
          words[row] = KeyBuffer.shortestWord(slots[row]);
        }
      }
      case INT -> {
        for (int row = 0; row < words.length; row++) {
          int value = (int) slots[row];
          words[row] = KeyBuffer.shortestWord(value);
        }
      }
      case DIGITS -> readDigits(vector, words);
      case NONE -> {}
    }
    boolean all = true;
    for (int row = 0; row < words.length; row++) {
      words[row] = vector.isNull(row) ? 0 : words[row];
      all &= words[row] != 0;
    }
    return all;
  }

  private static void readDigits(ColumnVector vector, long[] words) {
    ByteBuffer inline = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    byte[] inlineBytes = inline.array();
    for (int row = 0; row < words.length; row++) {
      long slot = vector.slots()[row];
      inline.putLong(0, slot);
      long whole =
          NumberText.plainInteger(
              new Utf8View(
                  slot < 0 ? inlineBytes : vector.heap(),
                  slot < 0 ? 0 : (int) (slot >> 32),
                  ColumnVector.lengthOf(slot)));
      words[row] = whole == NumberText.NOT_PLAIN ? 0 : KeyBuffer.shortestWord(whole);
    }
  }

  private KeyVector complete(ColumnBatch columns, long[] words) {
    KeyVector.Builder keys = new KeyVector.Builder(words.length);
    RowAssembler rows = new RowAssembler(table, encoder.positions());
    KeyBuffer key = new KeyBuffer();
    for (int row = 0; row < words.length; row++) {
      key.clear();
      if (words[row] != 0) {
        keys.addHead(words[row] ^ Long.MIN_VALUE);
      } else if (encoder.encode(rows.row(columns, row), key) || nullsEqual) {
        keys.add(key.array(), 0, key.length());
      } else {
        keys.addHead(KeyVector.ABSENT);
      }
    }
    return keys.vector();
  }
}
