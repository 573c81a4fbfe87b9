package dev.tenon.jobs.file.options;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a file's name says about it.
 *
 * @param stem the name without its extensions
 * @param extension in lower case, without that of the compression; empty if there is none
 */
public record FileName(String stem, String extension, Compression compression) {
  private static final Set<String> UNREADABLE =
      Set.of("xls", "xlsb", "ods", "7z", "rar", "tar", "tgz", "lz4", "orc");

  private static final String PACKED = "(?:gz|zst|bz2|xz|zip)";
  private static final Pattern PARTS =
      Pattern.compile(
          "(.+?)(?:\\.(?:snappy|zstd|gz|lz4)(?=\\.parquet$))?"
              + "(?:\\.(?!%1$s$)([a-z][a-z0-9]*|7z))?(\\.%1$s|)".formatted(PACKED),
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  public static FileName of(String name) {
    Matcher parts = PARTS.matcher(name);
    return parts.matches()
        ? new FileName(
            parts.group(1),
            Objects.toString(parts.group(2), "").toLowerCase(Locale.ROOT),
            Compression.of(parts.group(3)))
        : new FileName(name, "", Compression.NONE);
  }

  public Optional<FileFormat> format() {
    return Optional.ofNullable(
        switch (extension) {
          case "csv" -> FileFormat.CSV;
          case "tsv", "tab" -> FileFormat.TSV;
          case "jsonl", "ndjson", "json" -> FileFormat.JSONL;
          case "parquet", "pq", "parq" -> FileFormat.PARQUET;
          case "avro" -> FileFormat.AVRO;
          case "arrow", "arrows", "feather", "ipc" -> FileFormat.ARROW;
          case "xlsx", "xlsm" -> FileFormat.XLSX;
          default -> null;
        });
  }

  /** Whether the extension is that of a well-known format which is neither text nor supported. */
  public boolean isUnreadable() {
    return UNREADABLE.contains(extension);
  }
}
