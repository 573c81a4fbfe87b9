package dev.tenon.operators.equi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JoinTableTest {
  private static final List<FieldStorage> EVERY_STORAGE = List.of(FieldStorage.values());

  @TempDir Path folder;

  @Test
  void everyKindOfValueAndKeyComesBackAsItWentIn() throws IOException {
    Random random = new Random(1);
    int count = 2000;
    KeyedBatch batch =
        new KeyedBatch(
            0,
            List.of(strings(random, count), strings(random, count)),
            new ColumnBatch(
                count, EVERY_STORAGE.stream().map(kind -> values(random, kind, count)).toList()));
    try (TaskMemory memory = BatchJob.memory(1 << 16, folder)) {
      JoinTable table = new JoinTable(memory, new EntryCodec(EVERY_STORAGE, true));

      KeyedBatch back = table.batch(table.add(batch));

      assertThat(back.rows().toBytes()).isEqualTo(batch.rows().toBytes());
      for (int row = 0; row < count; row++) {
        assertThat(back.key().bytes(row)).isEqualTo(batch.key().bytes(row));
        assertThat(back.key().isAbsent(row)).isEqualTo(batch.key().isAbsent(row));
        assertThat(back.positions().bytes(row)).isEqualTo(batch.positions().bytes(row));
      }
    }
  }

  @Test
  void keysThatShareAWordDoNotMatchEachOther() throws IOException {
    // A key without a tail, with a short one, and with two long ones. The last has no key at all.
    KeyVector.Builder builder = new KeyVector.Builder(5);
    for (String text :
        List.of("12345678", "12345678a", "12345678long tail", "12345678long tale", "")) {
      builder.add(text.getBytes(StandardCharsets.US_ASCII), 0, text.length());
    }
    KeyVector keys = builder.vector();
    for (int row = 0; row < 4; row++) {
      keys.heads()[row] += (row == 0 ? 7 : KeyVector.ABSENT) - JoinTable.word(keys, row);
    }
    keys.heads()[4] = KeyVector.ABSENT;
    check(keys);

    for (int row = 1; row < 4; row++) {
      keys.heads()[row] += 7 - JoinTable.word(keys, row);
    }
    check(keys);
  }

  /** Each of the first four keys finds itself alone, and the last finds nothing. */
  private void check(KeyVector keys) throws IOException {
    ColumnBatch numbers =
        new ColumnBatch(
            5,
            List.of(
                new ColumnVector(
                    FieldStorage.IN_SLOT,
                    new long[] {0, 1, 2, 3, 4},
                    null,
                    ColumnVector.NO_NANOS,
                    ColumnVector.NO_HEAP)));
    try (TaskMemory memory = BatchJob.memory(1 << 16, folder)) {
      JoinTable table = new JoinTable(memory, new EntryCodec(List.of(FieldStorage.IN_SLOT), false));
      JoinTable.Stretch stretch = table.add(new KeyedBatch(0, List.of(keys), numbers));
      table.index(List.of(stretch));
      List<String> pairs = new ArrayList<>();

      BitSet unmatched =
          new BlockMatcher(table, BlockMatcher.Pairing.MATCHES, 2)
              .match(
                  keys,
                  numbers,
                  (rows, build) ->
                      IntStream.range(0, build.rowCount())
                          .forEach(
                              i -> pairs.add(rows[i] + "=" + build.rows().vector(0).slots()[i])));

      assertThat(pairs).containsExactly("0=0", "1=1", "2=2", "3=3");
      assertThat(unmatched.stream()).containsExactly(4);
      assertThat(table.unmatched(stretch).stream()).containsExactly(4);
    }
  }

  private static KeyVector strings(Random random, int count) {
    return KeyVector.of(
        count,
        (row, key) -> {
          byte[] bytes = bytes(random);
          key.putBytes(bytes, 0, bytes.length);
          return random.nextInt(10) > 0;
        });
  }

  /** Lengths are mostly near those at which the packed form changes. */
  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(20) + (random.nextInt(4) == 0 ? 240 : 0)];
    random.nextBytes(bytes);
    return bytes;
  }

  private static ColumnVector values(Random random, FieldStorage storage, int count) {
    long[] slots = new long[count];
    boolean[] nulls = new boolean[count];
    int[] nanos = ColumnVector.nanosFor(storage, count);
    ByteArrayOutputStream heap = new ByteArrayOutputStream();
    for (int row = 0; row < count; row++) {
      nulls[row] = random.nextInt(10) == 0;
      byte[] bytes = bytes(random);
      if (nulls[row]) {
        continue;
      }
      if (storage == FieldStorage.BYTES && bytes.length < Long.BYTES) {
        slots[row] = FieldStorage.inline(bytes, 0, bytes.length);
      } else if (storage == FieldStorage.BYTES || storage == FieldStorage.WIDE_DECIMAL) {
        slots[row] = (long) heap.size() << 32 | (bytes.length + 1);
        heap.writeBytes(Arrays.copyOf(bytes, bytes.length + 1));
      } else {
        slots[row] = random.nextLong() >> random.nextInt(Long.SIZE);
      }
      if (nanos.length > 0) {
        nanos[row] = random.nextInt(1_000_000) >> random.nextInt(24);
      }
    }
    return new ColumnVector(storage, slots, nulls, nanos, heap.toByteArray());
  }
}
