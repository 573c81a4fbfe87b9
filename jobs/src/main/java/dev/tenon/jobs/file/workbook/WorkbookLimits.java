package dev.tenon.jobs.file.workbook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.file.format.Zip;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Pattern;

/** Refuses a workbook that would fill the heap, before the library that reads it can. */
final class WorkbookLimits {
  /** The parts that are held in memory, where they take several times their size. */
  private static final Pattern HELD =
      Pattern.compile("(?i).*(sharedStrings|styles|workbook|Content_Types)[^/]*");

  private static final Pattern SHEET = Pattern.compile("(?i).*worksheets/[^/]*");
  private static final int HEAP_SHARE = 16;
  private static final int ROW_START = ByteBuffer.wrap("row ".getBytes(UTF_8)).getInt();
  private static final int ROW_END = ByteBuffer.wrap("row>".getBytes(UTF_8)).getInt();
  private static final long SHEET_DATA = ByteBuffer.wrap("eetData>".getBytes(UTF_8)).getLong();

  private WorkbookLimits() {}

  /** Unpacks the parts once, since only that shows whether the directory gives their true sizes. */
  static void check(StoredFile file, List<Zip.Entry> entries) throws IOException {
    long most = HeapBudget.part(HEAP_SHARE);
    for (Zip.Entry entry : entries) {
      if (SHEET.matcher(entry.name()).matches()) {
        checkRows(file, entry);
      } else if (HELD.matcher(entry.name()).matches()) {
        if (entry.size() > most) {
          throw new UserException(
                  "%s in %s has %d MiB; the limit is a sixteenth of the heap, %d MiB"
                      .formatted(entry.name(), file.label(), entry.size() >> 20, most >> 20))
              .hint("save the sheet as CSV, or give Java more, as in TENON_JAVA_OPTS=-Xmx8g");
        }
        try (InputStream in = entry.open(file)) {
          in.transferTo(OutputStream.nullOutputStream());
        }
      }
    }
  }

  /** Measures the XML between one row's tag and the next, up to the end of the sheet's data. */
  private static void checkRows(StoredFile file, Zip.Entry sheet) throws IOException {
    byte[] bytes = new byte[64 << 10];
    long latest = 0;
    long sinceTag = 0;
    int dataTags = 0;
    try (InputStream in = sheet.open(file)) {
      for (int count; (count = in.read(bytes)) >= 0; ) {
        for (int i = 0; i < count; i++, sinceTag++) {
          latest = latest << Byte.SIZE | (bytes[i] & 0xff);
          dataTags += latest == SHEET_DATA ? 1 : 0;
          if (((int) latest == ROW_START || (int) latest == ROW_END)
              && "</:".indexOf((byte) (latest >> Integer.SIZE)) >= 0) {
            sinceTag = 0;
          }
        }
        if (sinceTag > Limits.ROW_BYTES && dataTags < 2) {
          throw Limits.rowTooLong().at(file.label() + "/" + sheet.name());
        }
      }
    }
  }
}
