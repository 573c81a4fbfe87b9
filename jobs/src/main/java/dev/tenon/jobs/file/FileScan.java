package dev.tenon.jobs.file;

import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One reading of an input. The columns used and the bounds are hints: other columns may be left
 * null, and rows outside the bounds may still be read.
 *
 * @param schema as the input gave it
 * @param columnsUsed null for all
 * @param countAs the table under which its rows are counted
 */
public record FileScan(
    FileInput input,
    TableSchema schema,
    SourceFilter filter,
    @Nullable Set<String> columnsUsed,
    List<ColumnBound> bounds,
    String countAs) {}
