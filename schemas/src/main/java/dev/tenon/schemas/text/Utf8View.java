package dev.tenon.schemas.text;

import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;

/**
 * Stored text, seen one byte at a time so that plain numbers and times parse without decoding.
 * {@link #charAt} is right only for ASCII; {@link #toString} always is.
 */
public final class Utf8View implements CharSequence {
  private final BinaryStringData text;

  public Utf8View(StringData text) {
    this.text = (BinaryStringData) text;
    this.text.ensureMaterialized();
  }

  @Override
  public int length() {
    return text.getBinarySection().getSizeInBytes();
  }

  @Override
  public char charAt(int index) {
    return (char) (text.byteAt(index) & 0xff);
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return toString().substring(start, end);
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
