package dev.tenon.jobs.file.options;

import dev.tenon.jobs.pipeline.Output;
import org.jspecify.annotations.Nullable;

/**
 * A file, a directory of parts, or standard output.
 *
 * @param path as the user wrote it; "-" is standard output, and a last "/" asks for part files
 * @param base the absolute directory or URI against which a relative path is resolved
 * @param format null to go by the extension
 * @param ordered false if the user waived the fixed row order
 */
public record FileTarget(
    String table,
    String place,
    String path,
    String base,
    @Nullable FileFormat format,
    boolean ordered)
    implements Output {
  @Override
  public String connector() {
    return FileSyntax.NAME;
  }

  @Override
  public String target() {
    return path.equals("-") ? "standard output" : path;
  }

  @Override
  public String location() {
    return "the file " + path.replaceFirst("^\\./", "");
  }

  @Override
  public boolean isAtomic() {
    return true;
  }
}
