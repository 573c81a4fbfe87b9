package dev.tenon.jobs.file.arrow;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads a file or a stream, which only their first bytes tell apart. */
public final class ArrowFormat implements Format {
  private static final byte[] END_OF_STREAM = {-1, -1, -1, -1, 0, 0, 0, 0};

  @Override
  public Part open(StoredFile file, Opening opening) throws IOException {
    try (IpcReader batches = new IpcReader(file)) {
      Schema stored = batches.batch().getSchema();
      List<Column> columns = new ArrayList<>();
      for (ReadVector vector : batches.columns()) {
        columns.add(
            vector
                .column()
                .named(
                    Format.columnName(
                        stored.getFields().get(columns.size()).getName(), columns.size())));
      }
      if (columns.isEmpty()) {
        throw new IOException("it has no columns");
      }
      Map<String, String> metadata = new TreeMap<>(stored.getCustomMetadata());
      TableSchema schema =
          PandasMetadata.apply(
              metadata.get(PandasMetadata.KEY),
              ArrowMetadata.apply(stored.getFields(), TableSchema.of(file.label(), columns)));
      long rowBytes = (long) Long.BYTES * columns.size();
      List<ArrowBlock> blocks = batches.blocks();
      if (blocks == null) {
        warnIfOpenEnded(file, opening);
        return new Part.Fixed(
            schema,
            new BatchTable.Size(file.size() / rowBytes, file.size()),
            metadata,
            List.of(new ArrowPiece(file, 0, 0, -1)));
      }
      List<Piece> pieces = new ArrayList<>();
      long before = 0;
      for (int next = 0; next < blocks.size(); ) {
        int first = next;
        long rows = 0;
        do {
          rows += batches.rowsIn(blocks.get(next++));
        } while (next < blocks.size() && rows * rowBytes < opening.pieceBytes());
        pieces.add(new ArrowPiece(file, first, before, rows));
        before += rows;
      }
      return new Part.Fixed(
          schema,
          new BatchTable.Size(before, Math.max(file.size(), before * rowBytes)),
          metadata,
          pieces);
    } catch (UserException e) {
      throw e.at(file.label());
    }
  }

  /** The format lets a stream just stop, but writers mark its end unless they die. */
  private static void warnIfOpenEnded(StoredFile file, Opening opening) throws IOException {
    try (InputStream in = file.read(Math.max(0, file.size() - END_OF_STREAM.length), file.size())) {
      if (!Arrays.equals(in.readAllBytes(), END_OF_STREAM)) {
        opening
            .warnings()
            .accept(
                file.label() + " has no end-of-stream marker, so its writer may not have finished");
      }
    }
  }

  @Override
  public Encoding encoding(TableSchema table) {
    return new ArrowEncoding(table, false);
  }

  @Override
  public Encoding streamEncoding(TableSchema table) {
    return new ArrowEncoding(table, true);
  }
}
