package dev.tenon.jobs.file.options;

import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.StoredIdentity;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table read from a file, a directory of parts, a glob or standard input.
 *
 * @param path as the user wrote it, which is how messages show it; "-" is standard input
 * @param base the absolute directory or URI against which a relative path is resolved
 * @param series the one value column, if the table is a series
 * @param refresh how often a live job looks for a change in it, if it does
 */
public record FileTable(
    String path,
    String base,
    ReadOptions options,
    List<String> key,
    @Nullable String time,
    List<String> index,
    @Nullable String series,
    SourceFilter filter,
    @Nullable Duration refresh)
    implements Source, Serializable {

  public static FileTable of(String path, String base, ReadOptions options) {
    return new FileTable(
        path, base, options, List.of(), null, List.of(), null, SourceFilter.NONE, null);
  }

  @Override
  public boolean isEndless() {
    return refresh != null;
  }

  @Override
  public String connector() {
    return FileSyntax.NAME;
  }

  @Override
  public boolean isPolled() {
    return refresh != null;
  }

  @Override
  public boolean isScan() {
    return key.isEmpty() || filter.asOf() == null;
  }

  /** In a concatenation, a series meets columns of other names. */
  @Override
  public ColumnNeeds needs(ColumnNeeds wanted) {
    return series == null ? wanted : wanted.andTyped(List.of(series));
  }

  @Override
  public boolean makesTypedColumns() {
    return false;
  }

  /**
   * How a table that ends is made does not matter to a live job, as long as its rows stay the same.
   */
  @Override
  public void identify(StoredIdentity identity) {}

  @Override
  public @Nullable ZoneId zone() {
    return options.zone();
  }
}
