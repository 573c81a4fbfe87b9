package dev.tenon.jobs.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

class FrequentFlushOptionsTest {
  @Test
  void flushesOfKeysThatComeAndGoLeaveFewFilesAndAShortManifest(@TempDir Path folder)
      throws Exception {
    RocksDB.loadLibrary();
    FrequentFlushOptions factory = new FrequentFlushOptions();
    try (DBOptions database = factory.createDBOptions(new DBOptions(), List.of());
        ColumnFamilyOptions family =
            factory.createColumnOptions(new ColumnFamilyOptions(), List.of());
        Options options =
            new Options(database, family)
                .setCreateIfMissing(true)
                .setLevelCompactionDynamicLevelBytes(false)
                .setCompressionPerLevel(
                    LiveOptions.tuning().get(RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL));
        FlushOptions flush = new FlushOptions();
        RocksDB db = RocksDB.open(options, folder.toString())) {
      for (int key = 0; key < 500; key++) {
        db.put(ByteBuffer.allocate(4).putInt(key).array(), new byte[0]);
        db.delete(ByteBuffer.allocate(4).putInt(key).array());
        db.flush(flush);
      }

      assertThat(db.getLiveFilesMetaData()).hasSizeLessThan(40);
      assertThat(db.getLiveFiles().manifestFileSize).isLessThan(40_000);
    }
  }
}
