package dev.tenon.jobs.watch;

import java.util.List;

/** Lays out a small table of text as the grids of {@code tenon watch} do. */
public final class TextColumns {
  private TextColumns() {}

  /** The first row is the header. */
  public static List<String> align(List<List<String>> rows) {
    List<List<Line.Span>> spans =
        rows.stream()
            .map(row -> row.stream().map(cell -> Line.Span.of(cell, Line.Style.PLAIN)).toList())
            .toList();
    return Line.aligned(spans).stream().map(Line::plain).toList();
  }
}
