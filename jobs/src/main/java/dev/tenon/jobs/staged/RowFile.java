package dev.tenon.jobs.staged;

import dev.tenon.operators.live.Change;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The format of a staged file: for each binary row its length and its bytes, and then -1. A deleted
 * row has -2 minus its length.
 */
final class RowFile {
  private static final int END = -1;
  private static final int BUFFER_BYTES = 64 << 10;

  private RowFile() {}

  static String digest(Path path) throws IOException {
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      try (InputStream in = new DigestInputStream(path.getFileSystem().open(path), sha)) {
        in.transferTo(OutputStream.nullOutputStream());
      }
      return HexFormat.of().formatHex(sha.digest(), 0, 12);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Writes a file, which is whole only after {@link #finish}. */
  static final class Writer implements Closeable {
    private final DataOutputStream out;

    Writer(Path path) throws IOException {
      out =
          new DataOutputStream(
              new BufferedOutputStream(
                  path.getFileSystem().create(path, FileSystem.WriteMode.OVERWRITE), BUFFER_BYTES));
    }

    void add(Change change) throws IOException {
      int length = change.row().length;
      out.writeInt(change.kind() == Change.Kind.DELETE ? -2 - length : length);
      out.write(change.row());
    }

    void finish() throws IOException {
      out.writeInt(END);
      out.close();
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }

  /** Reads a file from its start. */
  static final class Reader implements Closeable {
    private final DataInputStream in;

    Reader(Path path) throws IOException {
      in =
          new DataInputStream(
              new BufferedInputStream(path.getFileSystem().open(path), BUFFER_BYTES));
    }

    /** Null at the end. */
    @Nullable Change next() throws IOException {
      int length = in.readInt();
      if (length == END) {
        return null;
      }
      byte[] row = new byte[length < 0 ? -2 - length : length];
      in.readFully(row);
      return length < 0 ? Change.delete(row) : Change.put(row);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
