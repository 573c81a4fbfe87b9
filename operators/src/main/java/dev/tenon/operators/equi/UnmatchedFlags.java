package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.OutputTag;

/**
 * Which rows of one block of a broadcast side found no match, as far as some tasks know. A row of
 * such a block has the block's start as its position, and then its number.
 */
record UnmatchedFlags(byte[] block, BitSet rows) {
  static final TypeInformation<UnmatchedFlags> TYPE = new Serializer().typeOf(UnmatchedFlags.class);
  static final OutputTag<UnmatchedFlags> TAG = new OutputTag<>("unmatched", TYPE);

  /** The start of the block that a batch was made of. */
  static byte[] blockOf(KeyedBatch batch) {
    return batch.positions().bytes(0);
  }

  /** A block's rows, at the positions by which their flags are found. */
  static KeyedBatch numbered(byte[] block, KeyedBatch batch) {
    return KeyedBatch.of(Block.of(0, batch.rows(), block, 0), batch.key());
  }

  /** Gathers flags that come in any order. */
  static final class Collector {
    private final Map<byte[], BitSet> blocks = new TreeMap<>(Arrays::compareUnsigned);

    /** A row is unmatched only if no task matched it. */
    void add(UnmatchedFlags flags) {
      blocks.computeIfAbsent(flags.block, absent -> (BitSet) flags.rows.clone()).and(flags.rows);
    }

    /** Sets the flags of some {@link #numbered} rows, whose blocks have been added. */
    void set(KeyedBatch batch, BitSet unmatched) {
      for (int row = unmatched.nextSetBit(0); row >= 0; row = unmatched.nextSetBit(row + 1)) {
        byte[] position = batch.positions().bytes(row);
        int number = position.length - Long.BYTES;
        of(Arrays.copyOf(position, number)).set((int) ByteBuffer.wrap(position).getLong(number));
      }
    }

    BitSet of(byte[] block) {
      return requireNonNull(blocks.get(block));
    }

    List<UnmatchedFlags> all() {
      return blocks.entrySet().stream()
          .map(block -> new UnmatchedFlags(block.getKey(), block.getValue()))
          .toList();
    }
  }

  /** Writes the block's start and the bits. */
  public static final class Serializer extends RecordSerializer<UnmatchedFlags> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(UnmatchedFlags flags, DataOutputView target) throws IOException {
      writeBytes(flags.block, target);
      writeBytes(flags.rows.toByteArray(), target);
    }

    @Override
    public UnmatchedFlags deserialize(DataInputView source) throws IOException {
      return new UnmatchedFlags(readBytes(source), BitSet.valueOf(readBytes(source)));
    }
  }
}
