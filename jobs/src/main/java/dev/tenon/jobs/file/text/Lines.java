package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/**
 * Walks the lines of UTF-8 text where they lie in a buffer, so that text which only passes through
 * is never decoded. LF, CR and CRLF each end a line. Other bytes and overlong lines are refused.
 */
final class Lines implements Closeable {
  /** Stands for bytes that another encoding lacks, so that they are refused on their own line. */
  static final String UNDECODABLE = "\uffff";

  private static final long LINE_FEEDS = Words.of('\n');
  private static final long RETURNS = Words.of('\r');
  private static final byte[] BYTE_ORDER_MARK = "\ufeff".getBytes(UTF_8);

  /** Room after the text for a line end that stops the search, and for whole words to be read. */
  private static final int MARGIN = 2 * Long.BYTES;

  private final InputStream in;
  private final String encoding;
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private byte[] bytes;
  private long bufferOffset;
  private int filled;
  private boolean drained;
  private int start;
  private int end;
  private int next;
  private long number;

  /**
   * Reads text that starts at {@code offset} in a file, and was turned into UTF-8 from the file's
   * encoding.
   */
  Lines(InputStream in, String encoding, long offset, int bufferBytes) {
    this.encoding = encoding;
    this.in = in;
    this.bufferOffset = offset;
    this.bytes = new byte[bufferBytes + MARGIN];
    bytes[0] = '\n';
  }

  boolean next() throws IOException {
    number++;
    start = next;
    int at = start;
    long seen = 0;
    while (true) {
      long word = Words.at(bytes, at);
      long ends = Words.matches(word, LINE_FEEDS) | Words.matches(word, RETURNS);
      if (ends == 0) {
        seen |= word;
        at += Long.BYTES;
        continue;
      }
      seen |= word & (ends ^ (ends - 1));
      at += Words.first(ends);
      // The byte after a line end must be here too, to tell CR from CRLF.
      if (at + 1 < filled || drained) {
        break;
      }
      at -= start;
      refill();
    }
    end = at;
    next = Math.min(filled, at + (bytes[at] == '\r' && bytes[at + 1] == '\n' ? 2 : 1));
    if ((seen & Words.TOP_BITS) != 0) {
      checkEncoding();
    }
    if (end - start > Limits.ROW_BYTES) {
      throw Limits.rowTooLong();
    }
    return start < filled;
  }

  private void refill() throws IOException {
    int kept = filled - start;
    if (kept > Limits.ROW_BYTES + 1) {
      throw Limits.rowTooLong();
    }
    byte[] target = kept > bytes.length / 2 ? new byte[2 * bytes.length] : bytes;
    if (start > 0 || target != bytes) {
      System.arraycopy(bytes, start, target, 0, kept);
    }
    bytes = target;
    bufferOffset += start;
    start = 0;
    int count = in.read(bytes, kept, bytes.length - MARGIN - kept);
    drained = count < 0;
    filled = kept + Math.max(count, 0);
    bytes[filled] = '\n';
  }

  private void checkEncoding() {
    try {
      CharSequence text = decoder.decode(ByteBuffer.wrap(bytes, start, end - start));
      if (!encoding.equals(UTF_8.name()) && text.toString().contains(UNDECODABLE)) {
        throw notIn(encoding);
      }
    } catch (CharacterCodingException e) {
      throw notIn(encoding);
    }
    int afterMark = start + BYTE_ORDER_MARK.length;
    if (bufferOffset + start == 0
        && Arrays.equals(bytes, start, afterMark, BYTE_ORDER_MARK, 0, BYTE_ORDER_MARK.length)) {
      start = afterMark;
    }
  }

  static UserException notIn(String encoding) {
    return new UserException("this is not " + encoding + " text")
        .hint(
            "name the file's encoding, as in --encoding windows-1252 or UTF-16LE,"
                + " or its format with --input-format");
  }

  /** The buffer, in which a whole word can be read at any byte of the line. */
  byte[] bytes() {
    return bytes;
  }

  int start() {
    return start;
  }

  /** Where the line's text ends. */
  int end() {
    return end;
  }

  /** Where the next line starts in the buffer. A line feed follows the buffer's text. */
  int following() {
    return next;
  }

  /**
   * Passes the next line, which the caller has found to be ASCII, unless the buffer may not hold
   * all of it.
   *
   * @param lineEnd where its LF or CR is
   */
  boolean pass(int lineEnd) {
    if (lineEnd + 1 >= filled || lineEnd - next > Limits.ROW_BYTES) {
      return false;
    }
    number++;
    next = lineEnd + (bytes[lineEnd] == '\r' && bytes[lineEnd + 1] == '\n' ? 2 : 1);
    return true;
  }

  /** False for a last line that the text ends in. */
  boolean hasLineBreak() {
    return next > end;
  }

  String lineBreak() {
    return next - end == 2 ? "\r\n" : bytes[end] == '\r' ? "\r" : "\n";
  }

  /** The line's number, counting from 1 where reading began. */
  long number() {
    return number;
  }

  /** Where in the file's text the next line starts. */
  long offset() {
    return bufferOffset + next;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
