package dev.tenon.jobs.file.discover;

import dev.tenon.jobs.file.format.Location;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the directories of table formats. Only their logs say which files and rows are
 * current, so read as plain parts they give deleted and replaced rows.
 */
final class LakeTables {
  /** The folders that these formats put between a table's directory and its files. */
  private static final Pattern INNER = Pattern.compile("data|bucket-\\d+|[^=]+=.*", Pattern.DOTALL);

  private LakeTables() {}

  static void refuse(Location directory, @Nullable String kind) {
    if (kind != null) {
      throw new UserException(
              "cannot read %s as plain files: they belong to %s table, and may hold rows that it has deleted"
                  .formatted(directory.label().isEmpty() ? "." : directory.label(), kind))
          .hint("read it in a pipeline as a table with connector:, through its Flink connector");
    }
  }

  /** Like {@link #kind}, also for one of such a table's folders. */
  static @Nullable String kindAround(Location directory) throws IOException {
    String kind = kind(directory);
    return kind == null && INNER.matcher(directory.name()).matches()
        ? kindAround(directory.parent())
        : kind;
  }

  /** As in "a Delta", if the directory is such a table. */
  static @Nullable String kind(Location directory) throws IOException {
    if (directory.child("_delta_log").exists()) {
      return "a Delta";
    }
    if (directory.child(".hoodie").exists()
        || directory.child(".hoodie_partition_metadata").exists()) {
      return "a Hudi";
    }
    if (directory.child("schema").isDirectory()
        && directory.child("schema").child("schema-0").exists()) {
      return "a Paimon";
    }
    Location metadata = directory.child("metadata");
    return metadata.isDirectory()
            && metadata.list().stream().anyMatch(file -> file.name().contains(".metadata.json"))
        ? "an Iceberg"
        : null;
  }
}
