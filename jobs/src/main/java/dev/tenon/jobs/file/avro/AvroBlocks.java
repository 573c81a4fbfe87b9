package dev.tenon.jobs.file.avro;

import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.schemas.UserException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.flink.core.fs.FSDataInputStream;

/**
 * Steps from block to block without reading the rows. Avro's own reader takes a file that is cut
 * short for one that ends there; this finds that its last block is not whole.
 */
final class AvroBlocks {
  private static final int MARKER = DataFileConstants.SYNC_SIZE;

  /** The marker that ends a block, and the next block's count of rows and of bytes. */
  private static final int BOUNDARY = MARKER + 2 * 10;

  private AvroBlocks() {}

  /** Groups a file's blocks into pieces. */
  static List<AvroPiece> cut(StoredFile file, FSDataInputStream in, long headerEnd, long pieceBytes)
      throws IOException {
    List<AvroPiece> pieces = new ArrayList<>();
    byte[] first = boundary(in, headerEnd);
    byte[] boundary = first;
    AvroPiece piece = new AvroPiece(file, headerEnd, headerEnd, headerEnd, 0, 0, 0);
    while (piece.end() < file.size()) {
      ByteArrayInputStream counts = new ByteArrayInputStream(boundary, MARKER, BOUNDARY);
      BinaryDecoder numbers = DecoderFactory.get().directBinaryDecoder(counts, null);
      long rows = numbers.readLong();
      long bytes = numbers.readLong();
      if (rows < 0 || bytes < 0) {
        throw damaged(piece.end());
      }
      long content = piece.end() + boundary.length - MARKER - counts.available();
      if (bytes > file.size() - content - MARKER) {
        throw new EOFException();
      }
      long end = content + bytes + MARKER;
      boundary = boundary(in, end);
      if (boundary.length < MARKER || !Arrays.equals(boundary, 0, MARKER, first, 0, MARKER)) {
        throw damaged(piece.end());
      }
      piece = piece.withBlock(end, rows);
      if (end - piece.start() >= pieceBytes || end == file.size()) {
        pieces.add(piece);
        piece = piece.following();
      }
    }
    return pieces;
  }

  private static byte[] boundary(FSDataInputStream in, long blockStart) throws IOException {
    in.seek(blockStart - MARKER);
    return in.readNBytes(BOUNDARY);
  }

  private static UserException damaged(long offset) {
    return new UserException("the Avro block at byte " + offset + " is damaged");
  }
}
