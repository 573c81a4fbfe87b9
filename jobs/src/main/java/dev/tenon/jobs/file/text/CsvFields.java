package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.util.Arrays;

/** The fields of one record, as stretches of a buffer of UTF-8. */
final class CsvFields {
  private byte[] bytes = {};
  private int[] starts = new int[16];
  private int[] ends = new int[16];
  private boolean[] quoted = new boolean[16];
  private int count;

  void clear() {
    count = 0;
  }

  void add(int start, int end, boolean inQuotes) {
    if (count == starts.length) {
      grow();
    }
    starts[count] = start;
    ends[count] = end;
    quoted[count++] = inQuotes;
  }

  private void grow() {
    if (count >= Limits.COLUMNS) {
      throw new UserException(
          "the row has more fields than the limit of " + Limits.COLUMNS + " columns");
    }
    int room = Math.min(2 * count, Limits.COLUMNS);
    starts = Arrays.copyOf(starts, room);
    ends = Arrays.copyOf(ends, room);
    quoted = Arrays.copyOf(quoted, room);
  }

  void lieIn(byte[] buffer) {
    bytes = buffer;
  }

  /** Takes the space after each separator out of the field that follows it. */
  void dropLeadingSpaces() {
    for (int i = 1; i < count; i++) {
      if (!quoted[i] && starts[i] < ends[i] && bytes[starts[i]] == ' ') {
        starts[i]++;
      }
    }
  }

  int count() {
    return count;
  }

  String text(int field) {
    return new String(bytes, starts[field], ends[field] - starts[field], UTF_8);
  }

  boolean isQuoted(int field) {
    return quoted[field];
  }

  boolean isEmpty(int field) {
    return starts[field] == ends[field];
  }

  /** Whether the record is nothing but separators and spaces. */
  boolean isBlank() {
    for (int i = 0; i < count; i++) {
      if (quoted[i]) {
        return false;
      }
      for (int at = starts[i]; at < ends[i]; at++) {
        if (bytes[at] != ' ' && bytes[at] != '\t') {
          return false;
        }
      }
    }
    return true;
  }

  byte[] bytes() {
    return bytes;
  }

  int start(int field) {
    return starts[field];
  }

  int end(int field) {
    return ends[field];
  }
}
