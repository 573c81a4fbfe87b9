package dev.tenon.jobs.file.parquet;

import java.util.function.Consumer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.parquet.io.api.Converter;

/** A type in a Parquet schema: what it is in Flink, and how its values are put together. */
sealed interface SchemaNode permits LeafNode, GroupNode {
  LogicalType type();

  /** A converter that passes on each value that is not null, in Flink's internal form. */
  Converter converter(Consumer<Object> sink);
}
