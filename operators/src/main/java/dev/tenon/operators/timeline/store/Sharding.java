package dev.tenon.operators.timeline.store;

import dev.tenon.schemas.values.KeyBuffer;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * Spreads keys over a fixed number of shards. A shard is one Flink key, so rescaling moves it
 * whole. The hash decides where stored rows are found, and so is part of the stored format.
 */
public final class Sharding {
  public static final int SHARDS = 128;

  private static final int[] FLINK_KEYS = evenlySpreadKeys();

  private Sharding() {}

  static long hash(byte[] bytes, int offset, int length) {
    long hash = length;
    int at = offset;
    for (; at + Long.BYTES <= offset + length; at += Long.BYTES) {
      hash = mix(hash ^ (long) Event.LONGS.get(bytes, at));
    }
    long rest = 0;
    for (; at < offset + length; at++) {
      rest = rest << 8 | (bytes[at] & 0xff);
    }
    return mix(hash ^ rest);
  }

  /** Lets every bit of the value reach both ends of the result. */
  private static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * 0x9e3779b97f4a7c15L;
    return mixed ^ (mixed >>> 32);
  }

  public static int shardOf(KeyBuffer key) {
    return (int) (hash(key.array(), 0, key.length()) >>> 40) % SHARDS;
  }

  public static int flinkKey(int shard) {
    return FLINK_KEYS[shard];
  }

  /**
   * Keys that spread evenly over Flink's default of 128 key groups and over a pipeline's 240. The
   * keys 0 to 127 would land at random, and give some subtasks far more than others.
   */
  private static int[] evenlySpreadKeys() {
    BitSet wanted = new BitSet();
    IntStream.range(0, SHARDS).forEach(shard -> wanted.set(shard * 240 / SHARDS));
    int[] keys = new int[SHARDS];
    for (int key = 1; !wanted.isEmpty(); key++) {
      int shard = KeyGroupRangeAssignment.assignToKeyGroup(key, SHARDS);
      int group = KeyGroupRangeAssignment.assignToKeyGroup(key, 240);
      if (keys[shard] == 0 && wanted.get(group)) {
        keys[shard] = key;
        wanted.clear(group);
      }
    }
    return keys;
  }
}
