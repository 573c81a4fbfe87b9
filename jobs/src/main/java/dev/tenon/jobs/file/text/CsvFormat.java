package dev.tenon.jobs.file.text;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.Punctuation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Text with a header and separated fields.
 *
 * @param delimiter what is written between fields, and tried first in reading
 */
public record CsvFormat(char delimiter) implements Format {

  @Override
  public Part open(StoredFile file, Opening opening) throws IOException {
    TextFile text = TextFile.of(file, opening);
    return new CsvPart(text, CsvHead.read(text, delimiter, opening), opening);
  }

  @Override
  public Encoding encoding(TableSchema table) {
    return new CsvEncoding(table, delimiter);
  }

  private static final class CsvPart implements Part {
    private final TextFile text;
    private final CsvHead head;
    private final Opening opening;
    private final TableSchema schema;
    private @Nullable List<Long> cuts;
    private boolean guessing;

    CsvPart(TextFile text, CsvHead head, Opening opening) {
      this.text = text;
      this.head = head;
      this.opening = opening;
      this.schema =
          TableSchema.of(text.label(), head.table().names().stream().map(Column::unread).toList());
    }

    @Override
    public TableSchema schema() {
      return schema;
    }

    @Override
    public BatchTable.Size size() {
      return new BatchTable.Size(head.estimatedRows(), text.estimatedBytes());
    }

    @Override
    public Map<String, String> metadata() {
      return Map.of("delimiter", String.valueOf(head.dialect().delimiter()));
    }

    @Override
    public Punctuation punctuation() {
      return head.punctuation();
    }

    /** The guess is that every line break ends a record. A piece that ends in quotes is refused. */
    @Override
    public synchronized void guessCuts(boolean allowed) {
      cuts = guessing && !allowed ? null : cuts;
      guessing = allowed && !head.multiline();
    }

    @Override
    public synchronized List<Piece> pieces(RangeFilter filter) throws IOException {
      if (cuts == null) {
        cuts =
            guessing
                ? text.cuts(head.dataStart(), opening.pieceBytes())
                : CsvCuts.of(text, head.dialect(), head.dataStart(), opening.pieceBytes());
      }
      List<Piece> pieces = new ArrayList<>();
      for (int i = 1; i < cuts.size(); i++) {
        pieces.add(
            new CsvPiece(text, head, opening.options().nulls(), cuts.get(i - 1), cuts.get(i)));
      }
      return pieces;
    }
  }
}
