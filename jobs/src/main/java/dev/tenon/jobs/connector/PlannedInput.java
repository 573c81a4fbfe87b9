package dev.tenon.jobs.connector;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.TableSchema;
import java.util.Map;

/**
 * A file or topic that a job reads.
 *
 * @param countAs the name under which its rows are counted
 * @param details what a report says of it, apart from its schema and counts
 */
public record PlannedInput(
    String countAs, TableSchema schema, BatchTable.Size size, Map<String, Object> details) {}
