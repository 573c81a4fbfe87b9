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
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
    assertThat(pairs(keys, 5, keys, 5)).containsExactly("0=0", "1=1", "2=2", "3=3");

    for (int row = 1; row < 4; row++) {
      keys.heads()[row] += 7 - JoinTable.word(keys, row);
    }
    assertThat(pairs(keys, 5, keys, 5)).containsExactly("0=0", "1=1", "2=2", "3=3");
  }

  @ParameterizedTest
  @CsvSource({
    "-300, 1",
    "65400, 2",
    "-16777300, 3",
    "72057594037927800, 1",
    "-9223372036854775800, 1",
    "0, 1000"
  })
  void wholeNumbersAreFoundHoweverTheyAreSpread(long least, int step) throws IOException {
    List<Long> held =
        LongStream.range(0, 600).map(i -> least + i * 7 % 400 * step).boxed().toList();
    List<Long> sought = LongStream.range(-8, 1300).map(i -> least + i).boxed().toList();
    List<String> expected = new ArrayList<>();
    for (int row = 0; row < sought.size(); row++) {
      for (int other = 0; other < held.size(); other++) {
        if (sought.get(row).equals(held.get(other))) {
          expected.add(row + "=" + other);
        }
      }
    }

    assertThat(pairs(numbers(held), held.size(), numbers(sought), sought.size()))
        .isNotEmpty()
        .isEqualTo(expected);
  }

  private static KeyVector numbers(List<Long> values) {
    return KeyVector.of(
        values.size(),
        (row, key) -> {
          key.putShortest(values.get(row));
          return true;
        });
  }

  /** Each pair as the number of the sought row and that of the held one. */
  private List<String> pairs(KeyVector held, int heldCount, KeyVector sought, int soughtCount)
      throws IOException {
    ColumnBatch numbers =
        new ColumnBatch(
            heldCount, List.of(ColumnVector.ofNumbers(LongStream.range(0, heldCount).toArray())));
    try (TaskMemory memory = BatchJob.memory(1 << 16, folder)) {
      JoinTable table = new JoinTable(memory, new EntryCodec(List.of(FieldStorage.IN_SLOT), false));
      table.index(List.of(table.add(new KeyedBatch(0, List.of(held), numbers))));
      List<String> pairs = new ArrayList<>();
      new BlockMatcher(table, BlockMatcher.Pairing.MATCHES, 2)
          .match(
              sought,
              new ColumnBatch(soughtCount, List.of()),
              (rows, build) ->
                  IntStream.range(0, build.rowCount())
                      .forEach(i -> pairs.add(rows[i] + "=" + build.rows().vector(0).slots()[i])));
      return pairs;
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
