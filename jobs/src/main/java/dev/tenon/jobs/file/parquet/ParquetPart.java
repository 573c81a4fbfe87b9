package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.arrow.ArrowMetadata;
import dev.tenon.jobs.file.arrow.PandasMetadata;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Provenance;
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
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.schema.MessageType;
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

  /** A row group is divisible if reading can start in its middle at little cost. */
  record RowGroup(long rows, long bytes, boolean divisible, List<Range> ranges) {}

  /** Each piece of a row group reads the page headers before its own, so there are only a few. */
  private static final int MOST_PIECES_IN_GROUP = 32;

  static ParquetPart open(StoredFile file, long pieceBytes) throws IOException {
    Footer footer = Footer.read(file);
    List<Type> fields = footer.schema().getFields();
    Map<String, String> metadata = new TreeMap<>(footer.metadata());
    // Arrow's copy of the schema is long, and not for people.
    String arrow = metadata.remove(ArrowMetadata.KEY);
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
    for (int number = 0; number < footer.groups().size(); number++) {
      groups.add(rowGroup(footer.group(number), footer));
    }
    return new ParquetPart(
        file,
        PandasMetadata.apply(
            metadata.get(PandasMetadata.KEY),
            arrow == null ? schema : ArrowMetadata.apply(arrow, schema)),
        metadata,
        groups,
        pieceBytes);
  }

  private static Column column(StoredFile file, Type field, int position) {
    try {
      GroupNode.Member member = GroupNode.around(field).members().get(0);
      TextForm.Kind form =
          member.node() instanceof LeafNode leaf && !member.repeated() ? leaf.form() : null;
      return new Column(
              Format.columnName(field.getName(), position),
              member.type(),
              form == null ? null : TextForm.of(form))
          .withForm(
              field.isPrimitive() && !member.repeated()
                  ? LeafNode.provenance(field.asPrimitiveType())
                  : null);
    } catch (UserException e) {
      throw Column.unread(field.getName()).blame(e).at(file.label());
    }
  }

  private static RowGroup rowGroup(org.apache.parquet.format.RowGroup group, Footer footer)
      throws IOException {
    Map<String, ColumnChunk> chunks = new HashMap<>();
    for (ColumnChunk chunk : group.getColumns()) {
      if (chunk.isSetFile_path() && !chunk.getFile_path().isEmpty()) {
        throw new IOException("it only describes rows that are in other files");
      }
      if (!chunk.isSetMeta_data() || chunk.getMeta_data().getPath_in_schemaSize() == 0) {
        continue;
      }
      if (chunk.getMeta_data().getCodec() == CompressionCodec.LZO) {
        throw new IOException(
            "its compression, lzo, is not supported; write it with snappy or zstd");
      }
      chunks.put(chunk.getMeta_data().getPath_in_schema().get(0), chunk);
    }
    List<Type> fields = footer.schema().getFields();
    List<Range> ranges = new ArrayList<>();
    boolean divisible = true;
    for (int i = 0; i < fields.size(); i++) {
      Type field = fields.get(i);
      ColumnChunk chunk = chunks.get(field.getName());
      divisible &= chunk != null && FlatDecoder.reads(field, chunk);
      if (chunk != null && field.isPrimitive() && !field.isRepetition(Type.Repetition.REPEATED)) {
        range(i, field.asPrimitiveType(), chunk.getMeta_data(), footer).ifPresent(ranges::add);
      }
    }
    // Dictionaries and runs make values far smaller than the slots that they get in a row.
    return new RowGroup(
        group.getNum_rows(),
        group.getTotal_byte_size() + group.getNum_rows() * Long.BYTES * fields.size(),
        divisible,
        ranges);
  }

  private static Optional<Range> range(
      int column, PrimitiveType field, ColumnMetaData chunk, Footer footer) {
    LeafNode leaf = LeafNode.of(field);
    if (!chunk.isSetStatistics()
        || leaf.form() != null
        || field.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
      return Optional.empty();
    }
    try {
      Statistics<?> statistics =
          Footer.CONVERTER.fromParquetStatistics(footer.createdBy(), chunk.getStatistics(), field);
      if (!statistics.hasNonNullValue()) {
        return statistics.isNumNullsSet() && statistics.getNumNulls() == chunk.getNum_values()
            ? Optional.of(new Range(column, null, null))
            : Optional.empty();
      }
      return Optional.of(
          new Range(
              column,
              leaf.decode().apply(statistics.genericGetMin()),
              leaf.decode().apply(statistics.genericGetMax())));
    } catch (RuntimeException damagedOrRefusedWhenRead) {
      return Optional.empty();
    }
  }

  /** Arrow's writers put the whole list in each dictionary page. */
  @Override
  public Map<Integer, List<String>> categories() throws IOException {
    Map<Integer, List<String>> lists = new HashMap<>();
    if (groups.isEmpty()) {
      return lists;
    }
    Footer footer = Footer.read(file);
    List<ColumnChunk> chunks = footer.group(0).getColumns();
    try (ReadAhead.Shared in = new ReadAhead.Shared(file, 0)) {
      for (int field = 0, leaf = 0; field < schema.width(); field++) {
        Type type = footer.schema().getType(field);
        if (schema.column(field).provenance().form() instanceof Provenance.Categories) {
          lists.put(field, dictionary(type, in, chunks.get(leaf)));
        }
        leaf += new MessageType("row", type).getPaths().size();
      }
    }
    return lists;
  }

  private static List<String> dictionary(Type type, ReadAhead.Shared in, ColumnChunk chunk)
      throws IOException {
    try {
      ChunkPages pages = new ChunkPages(in, chunk);
      PageHeader page = pages.peek();
      return page.getType() == PageType.DICTIONARY_PAGE
              && page.getUncompressed_page_size() <= DictionaryBuilder.LARGEST_BYTES
          ? PageValues.Dictionary.read(type.asPrimitiveType(), pages).texts()
          : List.of();
    } catch (RuntimeException refusedWhenRead) {
      return List.of();
    }
  }

  @Override
  public BatchTable.Size size() {
    return new BatchTable.Size(
        groups.stream().mapToLong(RowGroup::rows).sum(),
        groups.stream().mapToLong(RowGroup::bytes).sum());
  }

  /**
   * A piece has as many rows as one column of longs has in {@code pieceBytes}, so about a million,
   * and fewer if they are wide.
   */
  @Override
  public List<Piece> pieces(RangeFilter filter) {
    Footer.Shared footer =
        groups.stream().mapToDouble(this::share).sum() > 1 ? new Footer.Shared() : null;
    List<Piece> pieces = new ArrayList<>();
    long before = 0;
    for (int first = 0, end; first < groups.size(); first = end) {
      RowGroup group = groups.get(first);
      long rows = group.rows;
      end = first + 1;
      if (mayMatch(group, filter)) {
        double share = share(group);
        for (;
            end < groups.size()
                && share + share(groups.get(end)) <= 1
                && mayMatch(groups.get(end), filter);
            end++) {
          share += share(groups.get(end));
          rows += groups.get(end).rows;
        }
        long parts = group.divisible ? parts(rows, share) : 1;
        for (long part = 0; part < parts; part++) {
          long start = rows * part / parts;
          pieces.add(
              new ParquetPiece(
                  file, footer, first, start, before + start, rows * (part + 1) / parts - start));
        }
      }
      before += rows;
    }
    return pieces;
  }

  /** A part has rows for several pages, or each task would hold the same page of every column. */
  private long parts(long rows, double share) {
    long most = Math.min(MOST_PIECES_IN_GROUP, rows / Math.max(1, pieceBytes / 64));
    return share < 2 ? 1 : Math.max(1, Math.min(most, (long) Math.ceil(share)));
  }

  /** How many pieces a row group would fill. */
  private double share(RowGroup group) {
    return Math.max(group.rows * Long.BYTES, group.bytes / 16) / (double) pieceBytes;
  }

  private boolean mayMatch(RowGroup group, RangeFilter filter) {
    return group.ranges.stream()
        .allMatch(
            range -> filter.mayMatch(schema.column(range.column), range.least, range.greatest));
  }
}
