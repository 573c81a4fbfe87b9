package dev.tenon.jobs.file.format;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.Punctuation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One file of an input, as the client sees it. */
public interface Part {
  /**
   * The file's columns, and its index if it names one. Text that is still to be typed is {@link
   * Column#unread}, or of the kind {@code TEXT} where the file's syntax rules out numbers.
   */
  TableSchema schema();

  /** The rows and their bytes once unpacked, estimated where the file does not say. */
  BatchTable.Size size();

  /** What the file says about itself, for the report. */
  default Map<String, String> metadata() {
    return Map.of();
  }

  /** By field, the lists behind the columns of {@linkplain Provenance.Categories categories}. */
  default Map<Integer, List<String>> categories() throws IOException {
    return Map.of();
  }

  default Punctuation punctuation() {
    return Punctuation.UNKNOWN;
  }

  /**
   * Lets {@link #pieces} cut the file without reading it, or no longer. Reading a piece that is
   * then cut wrongly at its end must fail.
   */
  default void guessCuts(boolean allowed) {}

  /** Stretches that hold the rows in order. Those that the filter rules out may be left out. */
  List<Piece> pieces(RangeFilter filter) throws IOException;

  /** A file whose pieces are known once it is open, and which says nothing about their values. */
  record Fixed(
      TableSchema schema, BatchTable.Size size, Map<String, String> metadata, List<Piece> all)
      implements Part {
    @Override
    public List<Piece> pieces(RangeFilter filter) {
      return all;
    }
  }

  /** Judges a stretch of rows by what the file says about its values. */
  interface RangeFilter {
    RangeFilter NONE = (column, least, greatest) -> true;

    /**
     * Whether a row may be wanted if a column's values lie between two of Flink's internal values.
     * Both are null if every value is.
     */
    boolean mayMatch(Column column, @Nullable Object least, @Nullable Object greatest);
  }
}
