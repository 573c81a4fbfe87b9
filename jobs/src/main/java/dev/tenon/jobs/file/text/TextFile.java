package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** A file's text, unpacked and in UTF-8. Offsets count the bytes of that text. */
record TextFile(StoredFile file, boolean gzipped, String encoding) implements Serializable {
  /** As an end: wherever the text ends. */
  static final long END = Long.MAX_VALUE;

  private static final int BUFFER_BYTES = 64 << 10;
  private static final int USUAL_GZIP_RATIO = 4;

  static TextFile of(StoredFile file, Format.Opening opening) {
    return new TextFile(
        file, opening.gzipped(), Charset.forName(opening.options().encoding()).name());
  }

  String label() {
    return file.label();
  }

  /** Whether the text is the file's own bytes, so that reading can start anywhere. */
  private boolean isSeekable() {
    return !gzipped && encoding.equals(UTF_8.name());
  }

  long estimatedBytes() {
    return gzipped ? USUAL_GZIP_RATIO * file.size() : file.size();
  }

  Lines lines(long start, long end) throws IOException {
    int buffer = (int) Math.min(BUFFER_BYTES, estimatedBytes() + 64);
    if (isSeekable()) {
      return new Lines(file.read(start, Math.min(end, file.size())), encoding, start, buffer);
    }
    InputStream in = new BufferedInputStream(file.read(0, file.size()), buffer);
    try {
      // The JDK's gzip stream takes a damaged later member for the end of the file.
      InputStream text = transcoded(gzipped ? new GzipCompressorInputStream(in, true) : in);
      text.skipNBytes(start);
      return new Lines(text, encoding, start, buffer);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  private InputStream transcoded(InputStream in) throws IOException {
    if (encoding.equals(UTF_8.name())) {
      return in;
    }
    CharsetDecoder decoder =
        Charset.forName(encoding)
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(Lines.UNDECODABLE);
    return ReaderInputStream.builder()
        .setReader(new InputStreamReader(in, decoder))
        .setCharset(UTF_8)
        .get();
  }

  /**
   * Offsets that cut the text after {@code start} into stretches of whole lines, both ends
   * included.
   */
  List<Long> cuts(long start, long pieceBytes) throws IOException {
    List<Long> cuts = new ArrayList<>(List.of(start));
    for (long at = start + pieceBytes; isSeekable() && at < file.size(); at += pieceBytes) {
      at = nextLine(at);
      if (at < file.size()) {
        cuts.add(at);
      }
    }
    cuts.add(END);
    return cuts;
  }

  private long nextLine(long from) throws IOException {
    try (InputStream in = new BufferedInputStream(file.read(from, file.size()))) {
      long limit = Math.min(file.size(), from + 2L * Limits.ROW_BYTES);
      for (long at = from; at < limit; at++) {
        int found = in.read();
        if (found == '\n' || found == '\r') {
          return at + (found == '\r' && in.read() == '\n' ? 2 : 1);
        }
      }
      return file.size();
    }
  }

  /** Names a line that was counted from the offset {@code start}. */
  String place(long start, long line) {
    long before = 0;
    try (Lines lines = lines(0, END)) {
      while (lines.offset() < start && lines.next()) {
        before++;
      }
    } catch (IOException e) {
      throw file.location().unreadable(e);
    } catch (UserException earlierFault) {
      throw earlierFault.at(label() + ":" + (before + 1));
    }
    return label() + ":" + (before + line);
  }
}
