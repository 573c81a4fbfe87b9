package dev.tenon.operators.batch.sort;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedCursor;
import dev.tenon.operators.batch.spill.Spool;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.VectorBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnSorterTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0} rows, {1} bytes at a time, {2} held, {3} managed")
  @CsvSource({
    "0, 1000, 1000, 0",
    "1, 1000, 1000, 0",
    "30000, 8000000, 8000000, 8000000",
    "60000, 300000, 300000, 300000",
    "60000, 60000, 2000, 0"
  })
  void sortsByEachKeyInTurn(int count, long runBytes, long heldBytes, long managed)
      throws IOException {
    Random random = new Random(count + runBytes);
    sortAndCheck(runBytes, heldBytes, managed, count, () -> key(random), () -> random.nextInt(40));
  }

  @Test
  void mergesRowsThatAreEachLargerThanItsMemory() throws IOException {
    Random random = new Random(1);
    sortAndCheck(
        1 << 18,
        1 << 18,
        1 << 20,
        400,
        () -> key(random),
        () -> random.nextInt(40) == 0 ? 1 << 20 : 2000);
  }

  @Test
  void sortsKeysThatDifferOnlyAfterALongStart() throws IOException {
    Random random = new Random(2);
    sortAndCheck(
        64 << 20,
        64 << 20,
        0,
        3000,
        () -> ("k".repeat(random.nextInt(3000)) + "\0").getBytes(UTF_8),
        () -> 0);
  }

  @Test
  void sortsWordsThatAreFarApartAndCloseTogether() throws IOException {
    Random random = new Random(3);
    sortAndCheck(
        64 << 20,
        64 << 20,
        0,
        50_000,
        () -> ByteBuffer.allocate(8).putLong(random.nextLong() >> random.nextInt(64)).array(),
        () -> 0);
  }

  /** Few distinct bytes, high ones among them, so that keys tie at every depth. */
  private static byte[] key(Random random) {
    byte[] key = new byte[1 + random.nextInt(random.nextBoolean() ? 4 : 24)];
    for (int i = 0; i < key.length - 1; i++) {
      key[i] = (byte) (random.nextInt(8) == 0 ? 1 + random.nextInt(255) : 0xfe + random.nextInt(2));
    }
    return key;
  }

  private void sortAndCheck(
      long runBytes,
      long heldBytes,
      long managed,
      int count,
      Supplier<byte[]> keys,
      IntSupplier lengths)
      throws IOException {
    record Entry(byte[] key, long position, int length) {}
    List<Entry> entries =
        IntStream.range(0, count)
            .mapToObj(i -> new Entry(keys.get(), i % 2 == 0 ? i : -i, lengths.getAsInt()))
            .collect(Collectors.toCollection(ArrayList::new));
    try (TaskMemory memory = new TaskMemory(managed, folder.resolve("spill"))) {
      Spool unsorted = memory.spool();
      for (int from = 0; from < count; from += 7) {
        List<Entry> some = entries.subList(from, Math.min(from + 7, count));
        KeyVector.Builder key = new KeyVector.Builder(0);
        VectorBuilder values = new VectorBuilder(FieldStorage.BYTES, 0);
        for (Entry entry : some) {
          key.add(entry.key, 0, entry.key.length);
          values.addBytes(new byte[entry.length], 0, entry.length);
        }
        KeyVector positions =
            new KeyVector(some.stream().mapToLong(Entry::position).toArray(), null);
        unsorted.add(
            new KeyedBatch(
                    0,
                    List.of(key.vector(), positions),
                    new ColumnBatch(some.size(), List.of(values.vector())))
                .encode());
      }
      entries.sort(
          Comparator.comparing(Entry::key, Arrays::compareUnsigned).thenComparing(Entry::position));

      KeyedCursor sorted = new KeyedCursor(new ColumnSorter(runBytes).sorted(unsorted, heldBytes));

      for (Entry entry : entries) {
        assertThat(sorted.next()).isTrue();
        assertThat(sorted.batch().positions().heads()[sorted.index()]).isEqualTo(entry.position);
        assertThat(sorted.batch().key().bytes(sorted.index())).startsWith(entry.key);
        assertThat(sorted.row().getBinary(0).length).isEqualTo(entry.length);
      }
      assertThat(sorted.next()).isFalse();
      assertThat(sorted.next()).isFalse();
    }
    assertThat(folder).isEmptyDirectory();
  }
}
