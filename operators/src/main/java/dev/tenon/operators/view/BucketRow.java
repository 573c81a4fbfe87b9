package dev.tenon.operators.view;

import java.io.IOException;
import org.apache.flink.table.data.binary.BinaryRowData;

/** An input row under some join key, and the hash of its own key. */
record BucketRow(int hash, BinaryRowData row) {
  /** Is shown rows one by one. */
  interface Visitor {
    void visit(BucketRow member) throws IOException;
  }
}
