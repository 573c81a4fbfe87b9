package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one input between two cuts. Every row belongs to one range by its place, whatever its
 * key, so checking here that keys rise and stay between the cuts checks the whole input.
 */
final class RangeRows implements KeyedRows, Closeable {
  private final SortedInput input;
  private final RowKey counting;
  private final Tallies tallies;
  private final Cut start;
  private final @Nullable Cut end;
  private final int lastPiece;
  private final KeyedBlock.Builder keyed = new KeyedBlock.Builder();
  private final KeyBuffer position = new KeyBuffer();
  private final KeyBuffer key = new KeyBuffer();
  private final KeyBuffer previous = new KeyBuffer();
  private KeyedRows rows = () -> null;
  private Scan.@Nullable Reader reader;
  private int piece;
  private boolean started;

  /** Takes a copy of the input's key that has been opened. */
  RangeRows(SortedInput input, RowKey counting, Cut start, @Nullable Cut end, Tallies tallies) {
    this.input = input;
    this.counting = counting;
    this.tallies = tallies;
    this.start = start;
    this.end = end;
    this.piece = start.pieces()[input.number()];
    this.lastPiece =
        Math.min(
            input.scan().pieceCount() - 1,
            end == null ? Integer.MAX_VALUE : end.pieces()[input.number()]);
    this.started = start.key().length == 0;
  }

  @Override
  public @Nullable KeyedRow next() throws IOException {
    KeyedRow row = rows.next();
    while (row == null && piece <= lastPiece) {
      readBlock();
      row = rows.next();
    }
    return row;
  }

  private void readBlock() throws IOException {
    BlockOutput.checkCancelled();
    reader = reader == null ? input.scan().open(piece) : reader;
    Block block = reader.next();
    Cut endHere = piece == lastPiece ? end : null;
    if (block == null) {
      if (endHere == null) {
        reader.count(tallies);
      }
      endPiece();
      return;
    }
    for (Block.Cursor row = input.rows(block); row.next(); ) {
      if (endHere != null && reaches(row, endHere)) {
        endPiece();
        break;
      }
      started = started || reaches(row, start);
      if (started) {
        add(row);
      }
    }
    rows = keyed.take(0).rows();
  }

  private boolean reaches(Block.Cursor row, Cut cut) {
    byte[] own = input.rangeKey(row, key);
    return own != null && Arrays.compareUnsigned(own, cut.key()) >= 0;
  }

  private void add(Block.Cursor row) {
    key.clear();
    if (counting.write(row, key) == RowKey.DROP) {
      return;
    }
    boolean falls =
        previous.length() == 0
            ? compare(start) < 0
            : Arrays.compareUnsigned(
                    key.array(), 0, key.length(), previous.array(), 0, previous.length())
                < 0;
    if (falls || (end != null && compare(end) >= 0)) {
      throw new WrongGuess(
          WrongGuess.Guess.ORDER, input.scan().schema().label() + " is not in order throughout");
    }
    previous.clear();
    previous.putBytes(key.array(), 0, key.length());
    position.clear();
    row.appendPosition(position);
    keyed.add(key, position, row.row());
  }

  private int compare(Cut cut) {
    return Arrays.compareUnsigned(
        key.array(), input.ignoredBytes(), key.length(), cut.key(), 0, cut.key().length);
  }

  private void endPiece() throws IOException {
    close();
    piece++;
    started = true;
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
