package dev.tenon.jobs.file;

import dev.tenon.jobs.file.discover.Formats;
import dev.tenon.jobs.file.discover.StreamPaths;
import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.write.TerminalTable;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.TableSchema;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Prints rows on standard output as the file commands do: as CSV, or on a terminal as a grid. */
public final class PrintedRows implements Closeable {
  private final Encoding.Writer out;
  private final Block.Builder block;

  public PrintedRows(TableSchema table, Terminal terminal) throws IOException {
    block = new Block.Builder(table);
    OutputStream stream = new BufferedOutputStream(terminal.out());
    out =
        terminal.outIsTerminal()
            ? new TerminalTable(table, stream)
            : Formats.of(FileFormat.CSV).encoding(table).open(stream);
  }

  /** Throws a failure to print again, unless it only means that the reader has gone. */
  public static void passOverClosedPipe(IOException failure) throws IOException {
    if (!StreamPaths.isClosedPipe(failure)) {
      throw failure;
    }
  }

  public void add(BinaryRowData row) throws IOException {
    block.add(new byte[0], 0, 0, row);
    if (block.isFull()) {
      out.write(block.take());
    }
  }

  @Override
  public void close() throws IOException {
    try (out) {
      out.write(block.take());
    }
  }
}
