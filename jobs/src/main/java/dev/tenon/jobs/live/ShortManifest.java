package dev.tenon.jobs.live;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;

/**
 * Makes RocksDB start a new manifest early. That file gains an entry with every flush, by default
 * up to a gigabyte, and every checkpoint stores all of it.
 */
public final class ShortManifest implements RocksDBOptionsFactory {
  private static final long serialVersionUID = 1L;
  private static final long MANIFEST_BYTES = 32 << 10;

  @Override
  public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handles) {
    return options.setMaxManifestFileSize(MANIFEST_BYTES);
  }

  @Override
  public ColumnFamilyOptions createColumnOptions(
      ColumnFamilyOptions options, Collection<AutoCloseable> handles) {
    return options;
  }
}
