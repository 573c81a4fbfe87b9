package dev.tenon.jobs.live;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;

/** Keeps RocksDB's files from growing with the number of checkpoints, each of which is a flush. */
public final class FrequentFlushOptions implements RocksDBOptionsFactory {
  private static final long serialVersionUID = 1L;
  private static final long MANIFEST_BYTES = 32 << 10;

  /** The manifest gains an entry with every flush, and every checkpoint stores all of it. */
  @Override
  public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handles) {
    return options.setMaxManifestFileSize(MANIFEST_BYTES);
  }

  /**
   * A small file that overlaps no other is moved down a level unread, and if it holds only deletes,
   * as of timers, it stays there for good. Between levels that differ in compression it is
   * rewritten.
   */
  @Override
  public ColumnFamilyOptions createColumnOptions(
      ColumnFamilyOptions options, Collection<AutoCloseable> handles) {
    return options.setBottommostCompressionType(CompressionType.LZ4_COMPRESSION);
  }
}
