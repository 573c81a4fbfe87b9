package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.rows.Tallies;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one input between two cuts. Every row belongs to one range by its place, whatever its
 * key, so checking here that keys rise and stay between the cuts checks the whole input.
 */
final class RangeRows implements KeyedBatches, Closeable {
  private final SortedInput input;

  private final Tallies tallies;
  private final Cut start;
  private final @Nullable Cut end;
  private final int lastPiece;
  private final Deque<KeyedBatch> ready = new ArrayDeque<>();
  private @Nullable KeyedBatch previous;
  private Scan.@Nullable Reader reader;
  private int piece;
  private boolean started;

  RangeRows(SortedInput input, Cut start, @Nullable Cut end, Tallies tallies) {
    this.input = input;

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
  public @Nullable KeyedBatch next() throws IOException {
    while (ready.isEmpty() && piece <= lastPiece) {
      readBlock();
    }
    return ready.poll();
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
    block = block.ofInput(input.number());
    KeyedBatch keyed = input.keys().keyed(block);
    int from = started ? 0 : firstFrom(start, keyed);
    int to = endHere == null ? keyed.rowCount() : firstFrom(endHere, keyed);
    started = from < keyed.rowCount();
    if (from < to) {
      add(input.keys().admit(block.slice(from, to), keyed.slice(from, to), tallies));
    }
    if (to < keyed.rowCount()) {
      endPiece();
    }
  }

  private static int firstFrom(Cut cut, KeyedBatch rows) {
    KeyVector least = cut.vector();
    int row = 0;
    while (row < rows.rowCount()
        && (rows.key().isAbsent(row) || rows.key().compare(row, least, 0) < 0)) {
      row++;
    }
    return row;
  }

  private void add(KeyedBatch rows) {
    int count = rows.rowCount();
    if (count == 0) {
      return;
    }
    boolean falls =
        previous == null
            ? rows.key().compare(0, start.vector(), 0) < 0
            : rows.compare(0, previous, previous.rowCount() - 1) < 0;
    for (int row = 1; row < count; row++) {
      falls |= rows.compare(row, rows, row - 1) < 0;
    }
    if (falls || (end != null && rows.key().compare(count - 1, end.vector(), 0) >= 0)) {
      throw new WrongGuess(
          WrongGuess.Guess.ORDER, input.scan().schema().label() + " is not in order throughout");
    }
    // A sweep may hold many batches, so none may keep the reader's buffers.
    previous = new KeyedBatch.Builder(rows, count).add(rows, 0, count).batch();
    ready.addAll(previous.split());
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
