package dev.tenon.jobs.file.read;

import dev.tenon.jobs.file.FileInput;
import dev.tenon.jobs.file.FileScan;
import dev.tenon.jobs.file.TimeWindow;
import dev.tenon.jobs.file.discover.FilePiece;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.infer.PartLayout;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.schemas.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one task reads at a time.
 *
 * @param input which of the source's inputs it belongs to
 * @param firstRow the first of the piece's rows to keep
 * @param endRow the first not to read
 */
public record ScanPiece(
    int input,
    FilePiece piece,
    PartMapping mapping,
    @Nullable TimeWindow window,
    long firstRow,
    long endRow)
    implements Serializable {
  /** The pieces of a scan, in row order, without those that hold no wanted row. */
  public static List<ScanPiece> plan(int input, FileScan scan) {
    PartLayout layout = scan.input().layout();
    TimeWindow window = TimeWindow.of(scan.schema(), scan.filter(), scan.input().options().zone());
    SourceFilter.RowRange range = scan.filter().rowRange();
    Part.RangeFilter filter = range == null ? filter(scan, window) : Part.RangeFilter.NONE;
    Predicate<String> used = used(scan);
    List<ScanPiece> pieces = new ArrayList<>();
    long before = 0;
    for (int part = 0; part < layout.parts().size(); part++) {
      PartMapping mapping = new PartMapping(scan, part, used);
      for (FilePiece piece : layout.parts().get(part).pieces(filter)) {
        if (range == null) {
          pieces.add(new ScanPiece(input, piece, mapping, window, 0, Long.MAX_VALUE));
        } else if (before < range.end()) {
          long rows = piece.countRows(range.end() - before);
          if (before + rows > range.start()) {
            pieces.add(
                new ScanPiece(
                    input, piece, mapping, window, range.start() - before, range.end() - before));
          }
          before += rows;
        }
      }
    }
    return pieces;
  }

  private static Predicate<String> used(FileScan scan) {
    if (scan.columnsUsed() == null) {
      return name -> true;
    }
    Set<String> used = new HashSet<>();
    Stream.concat(scan.columnsUsed().stream(), FileInput.columnsWithRoles(scan.schema()).stream())
        .forEach(
            name ->
                scan.schema()
                    .find(name)
                    .ifPresent(position -> used.add(scan.schema().column(position).name())));
    return used::contains;
  }

  private static Part.RangeFilter filter(FileScan scan, @Nullable TimeWindow window) {
    RangeCheck bounds = new RangeCheck(scan.bounds());
    Set<Column> unchanged =
        scan.schema().columns().stream().map(ScanPiece::plain).collect(Collectors.toSet());
    return (column, least, greatest) ->
        !unchanged.contains(plain(column))
            || (bounds.mayMatch(column, least, greatest)
                && (window == null || window.mayMatch(column, least, greatest)));
  }

  /** Without what has no bearing on its values. */
  static Column plain(Column column) {
    return new Column(column.name(), column.type().copy(true), column.text());
  }
}
