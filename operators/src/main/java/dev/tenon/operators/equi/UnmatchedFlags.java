package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.schemas.values.KeyBuffer;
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

  static void position(Block block, int number, KeyBuffer position) {
    position.clear();
    position.putBytes(block.start(), 0, block.start().length);
    for (int shift = Integer.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
      position.putByte(number >> shift);
    }
  }

  static byte[] blockOf(KeyedRow row) {
    return Arrays.copyOfRange(row.bytes(), row.positionOffset(), row.rowOffset() - Integer.BYTES);
  }

  static int numberOf(KeyedRow row) {
    return ByteBuffer.wrap(row.bytes()).getInt(row.rowOffset() - Integer.BYTES);
  }

  /** Gathers the flags of rows that come in any order. */
  static final class Collector implements JoinTable.Visitor {
    private final Map<byte[], BitSet> blocks = new TreeMap<>(Arrays::compareUnsigned);
    private UnmatchedFlags last = new UnmatchedFlags(new byte[0], new BitSet());

    @Override
    public void accept(KeyedRow row, boolean matched) {
      if (!Arrays.equals(
          row.bytes(),
          row.positionOffset(),
          row.rowOffset() - Integer.BYTES,
          last.block,
          0,
          last.block.length)) {
        byte[] block = blockOf(row);
        last = new UnmatchedFlags(block, blocks.computeIfAbsent(block, absent -> new BitSet()));
      }
      if (!matched) {
        last.rows.set(numberOf(row));
      }
    }

    /** A row is unmatched only if no task matched it. */
    void add(UnmatchedFlags flags) {
      blocks.computeIfAbsent(flags.block, absent -> (BitSet) flags.rows.clone()).and(flags.rows);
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
