package dev.tenon.jobs.file.format;

import dev.tenon.operators.batch.block.Block;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;

/** How one table is written in one format. It is sent to the tasks that write. */
public sealed interface Encoding extends Serializable {
  /** Starts a whole file. Closing the writer closes the stream. */
  Writer open(OutputStream out) throws IOException;

  /** Writes one file, from one thread. */
  interface Writer extends Closeable {
    void write(Block block) throws IOException;
  }

  /** A format whose file is a header and then each block's bytes, whoever encoded them. */
  non-sealed interface Sequential extends Encoding {
    byte[] header() throws IOException;

    /**
     * A writer that leaves the header out, and has passed on each block's bytes when it returns.
     */
    Writer blocks(OutputStream out) throws IOException;

    @Override
    default Writer open(OutputStream out) throws IOException {
      out.write(header());
      return blocks(out);
    }
  }

  /** A format whose file takes all its rows from one writer. */
  non-sealed interface Single extends Encoding {
    /** Refuses a table with more rows than the format holds. */
    void checkRows(long count);
  }

  /** A format whose files have a structure of their own. */
  non-sealed interface Container extends Encoding {
    /**
     * Writes one file with the rows of several that this encoding wrote, without decoding them. It
     * may delete them.
     */
    void join(List<StoredFile> files, OutputStream out) throws IOException;
  }
}
