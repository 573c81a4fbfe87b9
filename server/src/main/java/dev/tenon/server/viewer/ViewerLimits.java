package dev.tenon.server.viewer;

import dev.tenon.schemas.UserException;
import org.jspecify.annotations.Nullable;

/** The sizes past which a viewer's request is refused. */
public final class ViewerLimits {
  public static final int MESSAGE_BYTES = 64 << 10;
  static final int SUBSCRIPTIONS = 8;
  static final int ID_CHARS = 64;
  static final int VIEWPORT_ROWS = 200;
  static final int VIEWPORT_COLUMNS = 100;
  static final int SORT_COLUMNS = 8;
  static final int FILTER_CHARS = 500;
  static final int TICKET_LINES = 1000;
  static final int LINE_BYTES = 4 << 10;

  /** A longer cell is cut in a viewport or ticket, and whole in an export. */
  static final int CELL_CHARS = 200;

  private ViewerLimits() {}

  /**
   * Refuses a count outside 0 to the limit; {@code what} is a plural such as "rows in a viewport".
   */
  static int check(int count, int limit, String what) {
    if (count < 0 || count > limit) {
      throw new UserException("cannot have %d %s; the limit is %d".formatted(count, what, limit));
    }
    return count;
  }

  static @Nullable String shortened(@Nullable String cell) {
    if (cell == null || cell.length() <= CELL_CHARS) {
      return cell;
    }
    boolean splitsPair = Character.isHighSurrogate(cell.charAt(CELL_CHARS - 1));
    return cell.substring(0, splitsPair ? CELL_CHARS - 1 : CELL_CHARS) + "…";
  }
}
