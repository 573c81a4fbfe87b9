package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** What is kept of a Parquet file's footer. */
record ParquetPart(
    StoredFile file,
    TableSchema schema,
    Map<String, String> metadata,
    List<ParquetPart.RowGroup> groups,
    long pieceBytes)
    implements Part {
  /** The least and greatest value of a column, both null if it has only nulls. */
  record Range(int column, @Nullable Object least, @Nullable Object greatest) {}

  record RowGroup(long rows, long bytes, List<Range> ranges) {}

  static ParquetPart open(StoredFile file, long pieceBytes) throws IOException {
    try (ParquetFileReader reader = ParquetFiles.open(file)) {
      List<Type> fields = reader.getFileMetaData().getSchema().getFields();
      Map<String, String> metadata = new TreeMap<>(reader.getFileMetaData().getKeyValueMetaData());
      // Arrow's copy of the schema is long, and not for people.
      metadata.remove("ARROW:schema");
      TableSchema schema =
          TableSchema.of(
              file.label(),
              IntStream.range(0, fields.size())
                  .mapToObj(i -> column(file, fields.get(i), i))
                  .toList());
      if (fields.isEmpty()) {
        throw new IOException("it has no columns");
      }
      List<RowGroup> groups = new ArrayList<>();
      for (BlockMetaData group : reader.getRowGroups()) {
        groups.add(rowGroup(group, fields));
      }
      return new ParquetPart(
          file,
          PandasMetadata.apply(metadata.get(PandasMetadata.KEY), schema),
          metadata,
          groups,
          pieceBytes);
    }
  }

  private static Column column(StoredFile file, Type field, int position) {
    try {
      Group.Member member = Group.around(field).members().get(0);
      TextForm.Kind form =
          member.node() instanceof Leaf leaf && !member.repeated() ? leaf.form() : null;
      return new Column(
          Format.columnName(field.getName(), position),
          member.type(),
          form == null ? null : TextForm.of(form));
    } catch (UserException e) {
      throw Column.unread(field.getName()).blame(e).at(file.label());
    }
  }

  private static RowGroup rowGroup(BlockMetaData group, List<Type> fields) throws IOException {
    Map<String, ColumnChunkMetaData> chunks = new HashMap<>();
    for (ColumnChunkMetaData chunk : group.getColumns()) {
      if (chunk.getCodec() == CompressionCodecName.BROTLI
          || chunk.getCodec() == CompressionCodecName.LZO) {
        throw new IOException(
            "its compression, "
                + Choices.spell(chunk.getCodec())
                + ", is not supported; write it with snappy, zstd, gzip or lz4");
      }
      chunks.put(chunk.getPath().toArray()[0], chunk);
    }
    List<Range> ranges = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      Type field = fields.get(i);
      ColumnChunkMetaData chunk = chunks.get(field.getName());
      if (chunk != null && field.isPrimitive() && !field.isRepetition(Type.Repetition.REPEATED)) {
        range(i, field.asPrimitiveType(), chunk.getStatistics(), group.getRowCount())
            .ifPresent(ranges::add);
      }
    }
    // Dictionaries and runs make values far smaller than the slots that they get in a row.
    return new RowGroup(
        group.getRowCount(),
        group.getTotalByteSize() + group.getRowCount() * Long.BYTES * fields.size(),
        ranges);
  }

  private static Optional<Range> range(
      int column, PrimitiveType field, @Nullable Statistics<?> statistics, long rows) {
    Leaf leaf = Leaf.of(field);
    if (statistics == null
        || leaf.form() != null
        || field.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
      return Optional.empty();
    }
    if (!statistics.hasNonNullValue()) {
      return statistics.isNumNullsSet() && statistics.getNumNulls() == rows
          ? Optional.of(new Range(column, null, null))
          : Optional.empty();
    }
    try {
      return Optional.of(
          new Range(
              column,
              leaf.decode().apply(statistics.genericGetMin()),
              leaf.decode().apply(statistics.genericGetMax())));
    } catch (UserException refusedWhenRead) {
      return Optional.empty();
    }
  }

  @Override
  public BatchTable.Size size() {
    return new BatchTable.Size(
        groups.stream().mapToLong(RowGroup::rows).sum(),
        groups.stream().mapToLong(RowGroup::bytes).sum());
  }

  @Override
  public List<Piece> pieces(RangeFilter filter) {
    List<Piece> pieces = new ArrayList<>();
    long before = 0;
    for (int first = 0; first < groups.size(); ) {
      int end = first;
      long rows = 0;
      for (long bytes = 0;
          end < groups.size() && bytes < pieceBytes && mayMatch(groups.get(end), filter);
          end++) {
        rows += groups.get(end).rows;
        bytes += groups.get(end).bytes;
      }
      if (end == first) {
        before += groups.get(first++).rows;
      } else {
        pieces.add(new ParquetPiece(file, first, before, rows));
        before += rows;
        first = end;
      }
    }
    return pieces;
  }

  private boolean mayMatch(RowGroup group, RangeFilter filter) {
    return group.ranges.stream()
        .allMatch(
            range -> filter.mayMatch(schema.column(range.column), range.least, range.greatest));
  }
}
