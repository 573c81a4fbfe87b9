package dev.tenon.jobs.file.options;

import java.util.Arrays;

/** How a file's name says that its bytes are packed. */
public enum Compression {
  NONE(""),
  GZIP(".gz"),
  ZSTANDARD(".zst"),
  BZIP2(".bz2"),
  XZ(".xz"),
  /** An archive, whose entries have names of their own. */
  ZIP(".zip");

  private final String suffix;

  Compression(String suffix) {
    this.suffix = suffix;
  }

  /** With its dot. */
  public String suffix() {
    return suffix;
  }

  static Compression of(String suffix) {
    return Arrays.stream(values())
        .filter(known -> known.suffix.equalsIgnoreCase(suffix))
        .findFirst()
        .orElseThrow();
  }
}
