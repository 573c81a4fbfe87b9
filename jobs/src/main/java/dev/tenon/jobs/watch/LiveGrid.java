package dev.tenon.jobs.watch;

import dev.tenon.schemas.text.NumberText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a screen shows, and which of their cells have just changed. Threads may share it.
 */
public final class LiveGrid {
  private static final Duration MARKED_FOR = Duration.ofMillis(900);

  /** More of a log than any screen has room for. */
  static final int LOG_ROWS = 500;

  private final String title;
  private final List<String> columns;
  private final NavigableMap<byte[], Entry> rows = new TreeMap<>(Arrays::compareUnsigned);
  private final InstantSource clock;
  private long appended;

  /** A row's text by column. It is worked out only for the rows that are shown. */
  public interface Cells {
    Map<String, @Nullable String> text();
  }

  /** The cells that differ from {@code before} are marked; all of them if that is null. */
  private record Entry(Cells cells, @Nullable Cells before, Instant changed) {}

  /** Columns that rows have beyond those named here are shown after them. */
  public LiveGrid(String title, List<String> columns) {
    this(title, columns, InstantSource.system());
  }

  LiveGrid(String title, List<String> columns, InstantSource clock) {
    this.title = title;
    this.columns = List.copyOf(columns);
    this.clock = clock;
  }

  /** Sets a changing table's row. Rows are shown in the order of their keys' bytes. */
  public synchronized void put(byte[] key, Cells cells) {
    Entry old = rows.get(key);
    rows.put(key, new Entry(cells, old == null ? null : old.cells(), clock.instant()));
  }

  public synchronized boolean isEmpty() {
    return rows.isEmpty();
  }

  synchronized void clear() {
    rows.clear();
  }

  public synchronized void remove(byte[] key) {
    rows.remove(key);
  }

  /** Adds a log's row. The newest are shown. */
  public synchronized void append(Cells cells) {
    put(ByteBuffer.allocate(Long.BYTES).putLong(appended++).array(), cells);
    if (rows.size() > LOG_ROWS) {
      rows.pollFirstEntry();
    }
  }

  /** The title, the header and as many rows as there is room for. */
  synchronized List<Line> lines(int height) {
    int room = Math.max(0, Math.min(rows.size(), height - 2));
    List<Entry> shown =
        rows.values().stream().skip(appended > 0 ? rows.size() - room : 0).limit(room).toList();
    List<Map<String, @Nullable String>> texts =
        shown.stream().map(entry -> entry.cells().text()).toList();
    Set<String> names = new LinkedHashSet<>(columns);
    texts.forEach(text -> names.addAll(text.keySet()));

    List<List<Line.Span>> table = new ArrayList<>();
    table.add(names.stream().map(name -> Line.Span.of(name, Line.Style.HEADER)).toList());
    for (int i = 0; i < shown.size(); i++) {
      table.add(spans(shown.get(i), texts.get(i), names));
    }
    List<Line> lines = new ArrayList<>();
    lines.add(
        new Line(
            List.of(
                Line.Span.of(title, Line.Style.TITLE),
                Line.Span.of(count(room), Line.Style.NOTE))));
    lines.addAll(Line.aligned(table));
    return lines;
  }

  private String count(int shown) {
    if (appended > 0) {
      return "the newest " + shown;
    }
    return (shown < rows.size() ? shown + " of " : "")
        + rows.size()
        + (rows.size() == 1 ? " row" : " rows");
  }

  private List<Line.Span> spans(
      Entry entry, Map<String, @Nullable String> text, Set<String> names) {
    boolean fresh = entry.changed().plus(MARKED_FOR).isAfter(clock.instant());
    Map<String, @Nullable String> before =
        fresh && entry.before() != null ? entry.before().text() : Map.of();
    return names.stream()
        .map(
            name ->
                Line.Span.of(
                    Objects.toString(text.get(name), ""),
                    fresh ? change(before.get(name), text.get(name)) : Line.Style.PLAIN))
        .toList();
  }

  private static Line.Style change(@Nullable String before, @Nullable String now) {
    if (Objects.equals(before, now)) {
      return Line.Style.PLAIN;
    }
    BigDecimal from = before == null ? null : NumberText.exact(before, false);
    BigDecimal to = now == null ? null : NumberText.exact(now, false);
    if (from == null || to == null) {
      return before == null ? Line.Style.NEW : Line.Style.CHANGED;
    }
    return to.compareTo(from) > 0 ? Line.Style.UP : Line.Style.DOWN;
  }
}
