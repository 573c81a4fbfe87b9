package dev.tenon.jobs.file.text;

import dev.tenon.jobs.file.format.TopRows;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a file as one dialect reads them.
 *
 * @param fault what ended the sample early, if anything did
 */
record CsvSample(CsvDialect dialect, TopRows top, @Nullable UserException fault) {

  private static final int BYTES = 256 << 10;

  static CsvSample read(TextFile text, CsvDialect dialect) throws IOException {
    List<TopRows.Row> rows = new ArrayList<>();
    try (CsvRecords records = new CsvRecords(text.lines(0, TextFile.END), dialect)) {
      try {
        boolean afterGap = false;
        while (rows.size() < TopRows.COUNT
            && (rows.size() < 3 || records.offset() < BYTES)
            && records.next()) {
          CsvFields fields = records.fields();
          if (!fields.isBlank()) {
            List<String> texts = IntStream.range(0, fields.count()).mapToObj(fields::text).toList();
            boolean spaced =
                texts.size() > 1
                    && IntStream.range(1, texts.size())
                        .allMatch(i -> !fields.isQuoted(i) && texts.get(i).startsWith(" "));
            rows.add(new TopRows.Row(texts, records.line(), records.offset(), afterGap, spaced));
          }
          afterGap = fields.isBlank();
        }
      } catch (UserException e) {
        return new CsvSample(dialect, new TopRows(rows), e.at(text.label() + ":" + records.line()));
      }
    }
    return new CsvSample(dialect, new TopRows(rows), null);
  }

  /** Whether a character occurs in a field, or may do so past the fault. */
  boolean mayHold(char delimiter) {
    return fault != null
        || rows().stream()
            .flatMap(row -> row.fields().stream())
            .anyMatch(field -> field.indexOf(delimiter) >= 0);
  }

  List<TopRows.Row> rows() {
    return top.rows();
  }

  TopRows.Row header() {
    return rows().get(top.header());
  }

  /** The share of the rows below the header that are as wide as it is. */
  double fitting() {
    return top.fitting(top.header());
  }
}
