package dev.tenon.operators.batch;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.TableSchema;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * A table that a step can read for itself, piece by piece and in any task. The pieces hold its rows
 * in order, and each gives the same blocks whenever it is read.
 */
public interface Scan extends Serializable {
  /** Its name among a step's inputs, its schema and its size. */
  BatchInputs.Input input();

  default TableSchema schema() {
    return input().schema();
  }

  int pieceCount();

  Reader open(int piece) throws IOException;

  /** The numbers of the ranges into which a step has cut its scans, one for each task. */
  static DataStream<Long> ranges(StreamExecutionEnvironment env, String name, int count) {
    return env.fromSequence(0, count - 1).name(name + ": ranges").setParallelism(count);
  }

  /** The blocks of one piece, each an unbroken stretch of the table. */
  interface Reader extends Closeable {
    /** The next block that has rows, or null after the last. */
    @Nullable Block next() throws IOException;

    /**
     * Adds a piece that was read to its end to the job's counts. Of each piece, one reader must.
     */
    void count(Tallies tallies);
  }
}
