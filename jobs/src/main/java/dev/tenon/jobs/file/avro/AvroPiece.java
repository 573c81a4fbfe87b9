package dev.tenon.jobs.file.avro;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroInput;
import dev.tenon.schemas.avro.AvroRowReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.jspecify.annotations.Nullable;

/** Whole blocks of an Avro file, between two offsets. */
record AvroPiece(
    StoredFile file,
    long headerEnd,
    long start,
    long end,
    int blocks,
    long rowsBefore,
    long rowCount)
    implements Piece {
  AvroPiece withBlock(long blockEnd, long rows) {
    return new AvroPiece(file, headerEnd, start, blockEnd, blocks + 1, rowsBefore, rowCount + rows);
  }

  /** The empty piece that starts where this one ends. */
  AvroPiece following() {
    return new AvroPiece(file, headerEnd, end, end, 0, rowsBefore + rowCount, 0);
  }

  @Override
  public OptionalLong rows() {
    return OptionalLong.of(rowCount);
  }

  @Override
  public Piece.Cursor read(boolean[] wanted) throws IOException {
    InputStream in = new SequenceInputStream(file.read(0, headerEnd), file.read(start, end));
    try {
      return new Records(this, new DataFileStream<>(in, new GenericDatumReader<>()), wanted);
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }

  @Override
  public String place(long mark) {
    return file.label() + ", row " + (rowsBefore + mark);
  }

  private static final class Records implements Piece.Cursor {
    private final AvroPiece piece;
    private final DataFileStream<Object> stream;
    private final AvroRowReader reader;
    private final boolean[] wanted;
    private AvroInput block = new AvroInput(new byte[0], 0, 0);
    private int blocksRead;
    private long leftInBlock;
    private long row;

    Records(AvroPiece piece, DataFileStream<Object> stream, boolean[] wanted) {
      this.piece = piece;
      this.stream = stream;
      this.reader = AvroRowReader.of(stream.getSchema());
      this.wanted = wanted;
    }

    @Override
    public boolean next(RowWriter target) throws IOException {
      if (row == piece.rowCount) {
        return false;
      }
      row++;
      while (leftInBlock == 0) {
        nextBlock();
      }
      int before = block.remaining();
      @Nullable Object[] values = reader.read(block);
      if (before - block.remaining() > Limits.ROW_BYTES) {
        throw Limits.rowTooLong();
      }
      if (--leftInBlock == 0 && block.remaining() > 0) {
        throw new UserException("the Avro block is damaged: it has bytes after its last row");
      }
      for (int i = 0; i < values.length; i++) {
        if (wanted[i]) {
          target.set(i, values[i]);
        }
      }
      return true;
    }

    private void nextBlock() throws IOException {
      if (blocksRead++ == piece.blocks) {
        throw new EOFException();
      }
      try {
        // This is false for a block without rows too, which need not be the last.
        if (stream.hasNext()) {
          leftInBlock = stream.getBlockCount();
          ByteBuffer bytes = stream.nextBlock();
          block =
              new AvroInput(
                  bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }
      } catch (RuntimeException e) {
        throw new UserException(
            "the Avro block cannot be unpacked: "
                + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
            e);
      }
    }

    @Override
    public long mark() {
      return row;
    }

    @Override
    public void close() throws IOException {
      stream.close();
    }
  }
}
