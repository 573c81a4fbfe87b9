package dev.tenon.jobs.file.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tenon.jobs.file.arrow.ArrowMetadata;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.schemas.TableSchema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * What a Parquet file says about itself at its end.
 *
 * @param createdBy the program that wrote it, since some have faults that readers allow for
 */
record Footer(
    MessageType schema,
    int leafCount,
    RowGroupList groups,
    Map<String, String> metadata,
    @Nullable String createdBy) {
  static final String MAGIC = "PAR1";
  static final ParquetMetadataConverter CONVERTER = new ParquetMetadataConverter();

  private static final String ENCRYPTED_MAGIC = "PARE";
  private static final int TAIL_BYTES = Integer.BYTES + MAGIC.length();

  static Footer read(StoredFile file) throws IOException {
    try (FSDataInputStream in = file.open()) {
      long end = file.size() - TAIL_BYTES;
      if (end < MAGIC.length()) {
        throw missing(null);
      }
      in.seek(end);
      int length = Integer.reverseBytes(new DataInputStream(in).readInt());
      String magic = new String(in.readNBytes(MAGIC.length()), US_ASCII);
      if (magic.equals(ENCRYPTED_MAGIC)) {
        throw encrypted();
      }
      if (!magic.equals(MAGIC) || length <= 0 || length > end - MAGIC.length()) {
        throw missing(null);
      }
      in.seek(end - length);
      return parse(in.readNBytes(length));
    }
  }

  private static Footer parse(byte[] bytes) throws IOException {
    try {
      RowGroupList groups = new RowGroupList();
      ByteArrayOutputStream rest = new ByteArrayOutputStream();
      RowGroupList.Frame.cut(bytes, groups).write(new RowGroupList(), rest);
      FileMetaData stored =
          Util.readFileMetaData(new ByteArrayInputStream(rest.toByteArray()), rest.size());
      for (SchemaElement element : stored.getSchema()) {
        // A logical type from a newer writer leaves the physical one.
        if (element.isSetLogicalType() && element.getLogicalType().getSetField() == null) {
          element.unsetLogicalType();
        }
      }
      var head = CONVERTER.fromParquetMetadata(stored).getFileMetaData();
      return new Footer(
          head.getSchema(),
          head.getSchema().getPaths().size(),
          groups,
          head.getKeyValueMetaData(),
          head.getCreatedBy());
    } catch (IOException | RuntimeException e) {
      throw missing(e);
    }
  }

  /** Parses the entry of one row group. */
  RowGroup group(int number) throws IOException {
    try {
      RowGroup group = groups.get(number);
      if (group.getColumnsSize() != leafCount || group.getNum_rows() < 0) {
        throw new IOException("a row group does not fit the schema");
      }
      return group;
    } catch (IOException | RuntimeException e) {
      throw missing(e);
    }
  }

  /** Ends a file that has so many rows. */
  static void write(TableSchema table, RowGroupList groups, long rows, OutputStream out)
      throws IOException {
    var head =
        new org.apache.parquet.hadoop.metadata.FileMetaData(
            new MessageType(
                "row",
                table.columns().stream().map(column -> WrittenField.of(column).type()).toList()),
            ArrowMetadata.of(table, rows),
            "tenon version "
                + Objects.toString(Footer.class.getPackage().getImplementationVersion(), "0"));
    FileMetaData stored = CONVERTER.toParquetMetadata(1, new ParquetMetadata(head, List.of()));
    for (SchemaElement element : stored.getSchema()) {
      // The library also marks an interval as a column that is always null, which DuckDB believes.
      if (element.getConverted_type() == ConvertedType.INTERVAL) {
        element.unsetLogicalType();
      }
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Util.writeFileMetaData(stored.setNum_rows(rows), bytes);
    CountingOutputStream counted = new CountingOutputStream(out);
    RowGroupList.Frame.cut(bytes.toByteArray(), new RowGroupList()).write(groups, counted);
    new DataOutputStream(out).writeInt(Integer.reverseBytes(counted.getCount()));
    out.write(MAGIC.getBytes(US_ASCII));
  }

  static IOException encrypted() {
    return new IOException("encrypted Parquet is not supported");
  }

  private static IOException missing(@Nullable Exception cause) {
    return new IOException(
        "it does not end in a Parquet footer; it is cut short, damaged, or in another format",
        cause);
  }

  /** Lets the pieces of a file that one task reads share one reading of its footer. */
  static final class Shared implements Serializable {
    private static final long serialVersionUID = 1L;

    private transient volatile @Nullable SoftReference<Footer> kept;

    Footer read(StoredFile file) throws IOException {
      SoftReference<Footer> known = kept;
      Footer footer = known == null ? null : known.get();
      if (footer == null) {
        footer = Footer.read(file);
        kept = new SoftReference<>(footer);
      }
      return footer;
    }
  }
}
