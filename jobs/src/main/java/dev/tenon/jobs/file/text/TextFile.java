package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.file.format.TextContainer;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Serializable;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** A file's text, unpacked and in UTF-8. Offsets count the bytes of that text. */
record TextFile(StoredFile file, TextContainer packing, String encoding) implements Serializable {
  /** As an end: wherever the text ends. */
  static final long END = Long.MAX_VALUE;

  private static final int BUFFER_BYTES = 64 << 10;

  /** A byte-order mark names the encoding, whatever the options say. */
  static TextFile of(StoredFile file, Format.Opening opening) throws IOException {
    try (BOMInputStream in = marked(opening.packing().unpack(file))) {
      String encoding = requireNonNullElse(in.getBOMCharsetName(), opening.options().encoding());
      return new TextFile(file, opening.packing(), Charset.forName(encoding).name());
    }
  }

  private static BOMInputStream marked(InputStream in) throws IOException {
    return BOMInputStream.builder()
        .setInputStream(in)
        .setByteOrderMarks(
            ByteOrderMark.UTF_8,
            ByteOrderMark.UTF_16LE,
            ByteOrderMark.UTF_16BE,
            ByteOrderMark.UTF_32LE,
            ByteOrderMark.UTF_32BE)
        .get();
  }

  String label() {
    return file.label();
  }

  /** Whether the text is the file's own bytes, so that reading can start anywhere. */
  private boolean isSeekable() {
    return packing.isPlain() && encoding.equals(UTF_8.name());
  }

  long estimatedBytes() {
    return packing.estimatedBytes(file);
  }

  Lines lines(long start, long end) throws IOException {
    int buffer = (int) Math.min(BUFFER_BYTES, estimatedBytes() + 64);
    if (isSeekable()) {
      return new Lines(file.read(start, Math.min(end, file.size())), encoding, start, buffer);
    }
    InputStream text = utf8();
    try {
      text.skipNBytes(start);
      return new Lines(text, encoding, start, buffer);
    } catch (IOException e) {
      text.close();
      throw e;
    }
  }

  /** The characters after any byte-order mark. Bytes that the encoding lacks are refused. */
  Reader reader() throws IOException {
    return new InputStreamReader(
        marked(packing.unpack(file)), Charset.forName(encoding).newDecoder()) {
      @Override
      public int read(char[] target, int offset, int length) throws IOException {
        try {
          return super.read(target, offset, length);
        } catch (CharacterCodingException e) {
          throw Lines.notIn(encoding).at(label());
        }
      }
    };
  }

  InputStream utf8() throws IOException {
    InputStream in = packing.unpack(file);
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
