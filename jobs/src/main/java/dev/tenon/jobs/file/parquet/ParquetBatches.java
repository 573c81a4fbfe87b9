package dev.tenon.jobs.file.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.operators.batch.block.Transposition;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads a piece's wanted columns side by side. A batch ends where the first of their pages does,
 * and what the others have read beyond that waits for the next one.
 */
final class ParquetBatches implements Piece.Batches {
  private static final int HEAP_BYTES_IN_BATCH = 2 << 20;
  private static final int READ_AHEAD_BYTES = 32 << 20;

  private final ParquetPiece piece;
  private final Footer footer;
  private final ReadAhead.Shared file;
  private final List<Wanted> wanted = new ArrayList<>();
  private final ColumnVector[] nulls;
  private final int batchRows;
  private int nextGroup;
  private long leftInGroup;
  private long rowsBeforeBatch;
  private long rowsRead;
  private long mark;

  /** A column that is read, and the values that it is ahead by. */
  private static final class Wanted {
    final int position;
    final int firstLeaf;
    final List<ColumnDescriptor> leaves;
    @Nullable ColumnDecoder decoder;
    @Nullable ColumnVector ahead;

    Wanted(int position, int firstLeaf, List<ColumnDescriptor> leaves) {
      this.position = position;
      this.firstLeaf = firstLeaf;
      this.leaves = leaves;
    }
  }

  ParquetBatches(ParquetPiece piece, Footer footer, boolean[] isWanted) throws IOException {
    this.piece = piece;
    this.footer = footer;
    this.nextGroup = piece.firstGroup();
    this.batchRows = ColumnBatch.rowsFor(isWanted.length);
    this.nulls = new ColumnVector[isWanted.length];
    Map<FieldStorage, ColumnVector> shared = new EnumMap<>(FieldStorage.class);
    for (int position = 0, leaf = 0; position < isWanted.length; position++) {
      Type field = footer.schema().getType(position);
      List<ColumnDescriptor> leaves = new MessageType("row", field).getColumns();
      if (isWanted[position]) {
        wanted.add(new Wanted(position, leaf, leaves));
      } else {
        nulls[position] =
            shared.computeIfAbsent(
                FieldStorage.of(Column.of("", GroupNode.around(field).type())),
                storage -> ColumnVector.ofNulls(storage, batchRows));
      }
      leaf += leaves.size();
    }
    // On an object store each step is a request.
    int step = piece.file().location().local().isPresent() ? 64 << 10 : 8 << 20;
    this.file =
        new ReadAhead.Shared(
            piece.file(), Math.min(step, READ_AHEAD_BYTES / Math.max(1, wanted.size())));
  }

  @Override
  public @Nullable ColumnBatch next(long most) throws IOException {
    if (rowsRead == piece.rowCount()) {
      return null;
    }
    rowsBeforeBatch = rowsRead;
    mark = mark(0);
    try {
      while (leftInGroup == 0) {
        startGroup(nextGroup++);
      }
      return read(
          (int)
              Math.min(
                  Math.min(most, batchRows), Math.min(leftInGroup, piece.rowCount() - rowsRead)));
    } catch (UserException e) {
      throw e;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (RuntimeException e) {
      throw new IOException("it is damaged at or after row " + (piece.rowsBefore() + mark), e);
    }
  }

  private void startGroup(int number) throws IOException {
    RowGroup group = footer.group(number);
    long skip = number == piece.firstGroup() ? piece.firstRowInGroup() : 0;
    leftInGroup = group.getNum_rows() - skip;
    for (Wanted column : leftInGroup > 0 ? wanted : List.<Wanted>of()) {
      Type field = footer.schema().getType(column.position);
      List<ChunkPages> chunks = new ArrayList<>();
      for (int leaf = 0; leaf < column.leaves.size(); leaf++) {
        chunks.add(new ChunkPages(file, group.getColumns().get(column.firstLeaf + leaf)));
      }
      if (FlatDecoder.reads(field, group.getColumns().get(column.firstLeaf))) {
        FlatDecoder flat = new FlatDecoder(column.leaves.get(0), chunks.get(0));
        flat.skip(skip);
        column.decoder = flat;
      } else {
        column.decoder = new GeneralDecoder(field, chunks, leftInGroup, footer.createdBy());
      }
    }
  }

  private ColumnBatch read(int most) throws IOException {
    int count = most;
    for (Wanted column : wanted) {
      count = column.ahead == null ? count : Math.min(count, column.ahead.slots().length);
    }
    ColumnVector[] vectors = nulls.clone();
    for (Wanted column : wanted) {
      vectors[column.position] = column.ahead != null ? column.ahead : decode(column, count);
      count = Math.min(count, vectors[column.position].slots().length);
    }
    ColumnBatch batch = new ColumnBatch(count, List.of(vectors));
    count = batch.rowsWithin(HEAP_BYTES_IN_BATCH);
    batch = new ColumnBatch(count, batch.vectors());
    if (count == 1 && Transposition.rowSizes(batch)[0] > Limits.ROW_BYTES) {
      throw Limits.rowTooLong();
    }
    for (Wanted column : wanted) {
      ColumnVector vector = vectors[column.position];
      column.ahead =
          vector.slots().length == count ? null : vector.slice(count, vector.slots().length);
    }
    leftInGroup -= count;
    rowsRead += count;
    return batch;
  }

  private ColumnVector decode(Wanted column, int most) throws IOException {
    ColumnDecoder decoder = requireNonNull(column.decoder);
    try {
      return decoder.read(most);
    } catch (UserException e) {
      mark = mark(decoder.refusedAt());
      throw Column.unread(footer.schema().getFieldName(column.position)).blame(e);
    }
  }

  @Override
  public long mark(int row) {
    return rowsBeforeBatch + row + 1;
  }

  @Override
  public long mark() {
    return mark;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
