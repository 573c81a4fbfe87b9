package dev.tenon.jobs.file.infer;

import dev.tenon.jobs.file.discover.FilePiece;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.text.TextHints;
import dev.tenon.schemas.text.TextProfile;
import dev.tenon.schemas.text.Utf8View;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntFunction;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Reads every value of some text columns, in all pieces at once, to find the types that fit. */
public final class TypeScan {
  private static final int MARK_BITS = 40;
  private static final int ROWS_BETWEEN_LOOKS = 1 << 10;

  private static final int SAMPLED_PIECES = 8;
  private static final int SAMPLED_ROWS = 1 << 12;

  /** The end is where totals are. */
  private static final int SAMPLED_LAST_ROWS = 1 << 19;

  private final PartLayout layout;
  private final IntFunction<TextHints> hints;
  private final int[] columns;
  private final boolean sampled;
  private final List<FilePiece> pieces = new ArrayList<>();
  private final List<Integer> partOfPiece = new ArrayList<>();

  /** For each column, the first piece that showed it to be text. Later ones need not look. */
  private final AtomicIntegerArray textFrom;

  private final TextProfile[] profiles;

  /**
   * Scans the columns at these positions.
   *
   * @param sampled whether to read only the start of a few pieces, and the last piece
   */
  TypeScan(PartLayout layout, IntFunction<TextHints> hints, int[] columns, boolean sampled) {
    this.sampled = sampled;
    this.layout = layout;
    this.hints = hints;
    this.columns = columns;
    this.textFrom =
        new AtomicIntegerArray(Arrays.stream(columns).map(column -> Integer.MAX_VALUE).toArray());
    this.profiles = fresh();
    for (int part = 0; part < layout.parts().size(); part++) {
      List<FilePiece> own = layout.parts().get(part).pieces(Part.RangeFilter.NONE);
      pieces.addAll(own);
      partOfPiece.addAll(Collections.nCopies(own.size(), part));
    }
    try {
      InParallel.map(pieces.size(), piece -> merge(scan(piece)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether a file leaves the column's type open. */
  public static boolean isUntyped(Column column) {
    TextForm form = column.text();
    return form != null
        && switch (form.kind()) {
          case UNREAD, TEXT, EMPTY -> true;
          case INFERRED, INFINITE, DECLARED, JSON -> false;
        };
  }

  /** What was found in a column, by its place among those that were scanned. */
  TextProfile profile(int index) {
    return profiles[index];
  }

  /** Names the place of a value that a profile was given. */
  String place(long at) {
    FilePiece piece = pieces.get((int) (at >>> MARK_BITS));
    long mark = at & ((1L << MARK_BITS) - 1);
    return mark == 0 ? piece.file().label() : piece.piece().place(mark);
  }

  /** Whether the first piece showed a column to be text, so that no other rows matter. */
  boolean isTextFromStart(int index) {
    return textFrom.get(index) == 0;
  }

  private long rowsToRead(int piece) {
    if (!sampled) {
      return Long.MAX_VALUE;
    }
    if (piece > 0 && piece == pieces.size() - 1) {
      return SAMPLED_LAST_ROWS;
    }
    return piece % (1 + pieces.size() / SAMPLED_PIECES) == 0 ? SAMPLED_ROWS : 0;
  }

  private TextProfile[] fresh() {
    return Arrays.stream(columns)
        .mapToObj(column -> new TextProfile(hints.apply(column)))
        .toArray(TextProfile[]::new);
  }

  private synchronized boolean merge(TextProfile[] more) {
    for (int i = 0; i < columns.length; i++) {
      profiles[i].merge(more[i]);
    }
    return true;
  }

  private TextProfile[] scan(int number) {
    int part = partOfPiece.get(number);
    TextProfile[] found = fresh();
    List<Watched> watched = new ArrayList<>();
    boolean[] wanted = new boolean[pieces.get(number).schema().width()];
    for (int i = 0; i < columns.length; i++) {
      String folder = layout.folder(part, columns[i]);
      Column own = layout.own(part, columns[i]);
      if (folder != null) {
        found[i].add(folder, (long) number << MARK_BITS);
      } else if (own != null && isUntyped(own) && textFrom.get(i) > number) {
        int field = layout.field(part, columns[i]);
        wanted[field] = true;
        watched.add(new Watched(i, field, own.is(TextForm.Kind.TEXT), found[i]));
      }
    }
    if (!watched.isEmpty() && rowsToRead(number) > 0) {
      Watcher watcher = new Watcher(number, watched.toArray(Watched[]::new));
      pieces.get(number).visit(wanted, watcher);
      watcher.dropText();
    }
    return found;
  }

  private record Watched(int index, int field, boolean strings, TextProfile profile) {}

  private final class Watcher implements FilePiece.Visitor {
    private final int piece;
    private Watched[] open;
    private final long mostRows;
    private long rows;

    Watcher(int piece, Watched[] open) {
      this.piece = piece;
      this.open = open;
      this.mostRows = rowsToRead(piece);
    }

    @Override
    public boolean row(BinaryRowData row, long mark) {
      long at = (long) piece << MARK_BITS | mark;
      byte[] bytes = row.getSegments()[0].getArray();
      for (Watched column : open) {
        if (!row.isNullAt(column.field)) {
          Utf8View text =
              new Utf8View(
                  bytes,
                  Utf8View.offsetOf(row, column.field),
                  Utf8View.lengthOf(row, column.field));
          if (column.strings) {
            column.profile.addString(text, at);
          } else {
            column.profile.add(text, at);
          }
        }
      }
      if (++rows % ROWS_BETWEEN_LOOKS == 0) {
        dropText();
      }
      return open.length > 0 && rows < mostRows;
    }

    void dropText() {
      for (Watched column : open) {
        if (column.profile.isSettled()) {
          textFrom.accumulateAndGet(column.index, piece, Math::min);
        }
      }
      open =
          Arrays.stream(open)
              .filter(column -> textFrom.get(column.index) > piece)
              .toArray(Watched[]::new);
    }
  }
}
