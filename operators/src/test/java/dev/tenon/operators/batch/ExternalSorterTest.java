package dev.tenon.operators.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExternalSorterTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0} rows with {1} bytes of memory")
  @CsvSource({"0, 0", "1, 0", "5000, 8000000", "60000, 300000", "60000, 0"})
  void sortsByKeyAndThenPosition(int count, long budget) throws IOException {
    Random random = new Random(count + budget);
    sortAndCheck(budget, count, () -> key(random), () -> random.nextInt(40));
  }

  @Test
  void mergesInSeveralPassesWhenRowsAreTooLargeForOne() throws IOException {
    Random random = new Random(1);
    sortAndCheck(1 << 20, 400, () -> key(random), () -> random.nextInt(40) == 0 ? 9 << 20 : 20_000);
  }

  @Test
  void sortsKeysThatDifferOnlyAfterALongStart() throws IOException {
    Random random = new Random(2);
    sortAndCheck(
        64 << 20, 3000, () -> ("k".repeat(random.nextInt(3000)) + "\0").getBytes(UTF_8), () -> 0);
  }

  /** Few distinct bytes, high ones among them, so that keys tie at every depth. */
  private static byte[] key(Random random) {
    byte[] key = new byte[1 + random.nextInt(random.nextBoolean() ? 4 : 24)];
    for (int i = 0; i < key.length - 1; i++) {
      key[i] = (byte) (random.nextInt(8) == 0 ? 1 + random.nextInt(255) : 0xfe + random.nextInt(2));
    }
    return key;
  }

  private void sortAndCheck(long budget, int count, Supplier<byte[]> keys, IntSupplier rowLengths)
      throws IOException {
    record Entry(byte[] order, int rowLength) {}
    List<Entry> expected = new ArrayList<>();
    try (TaskMemory workspace = new TaskMemory(budget, folder.resolve("spill"))) {
      ExternalSorter sorter = ExternalSorter.inMemoryFirst(workspace);
      KeyedBlock.Builder block = new KeyedBlock.Builder();
      for (int i = 0; i < count; i++) {
        byte[] bytes = keys.get();
        KeyBuffer key = new KeyBuffer();
        key.putBytes(bytes, 0, bytes.length);
        KeyBuffer position = new KeyBuffer();
        position.putShortest(i % 2 == 0 ? i : -i);
        int rowLength = rowLengths.getAsInt();
        block.add(key, position, Rows.wrap(new byte[rowLength], 0));
        sorter.add(block.take(0));
        key.putBytes(position.array(), 0, position.length());
        expected.add(new Entry(key.toBytes(), rowLength));
      }
      expected.sort(Comparator.comparing(Entry::order, Arrays::compareUnsigned));

      KeyedRows sorted = sorter.sorted();
      for (Entry entry : expected) {
        KeyedRow row = sorted.next();
        assertThat(
                Arrays.copyOfRange(
                    row.bytes(), row.keyOffset(), row.keyOffset() + row.orderLength()))
            .isEqualTo(entry.order);
        assertThat(row.row(new BinaryRowData(0)).getSizeInBytes()).isEqualTo(entry.rowLength);
      }
      assertThat(sorted.next()).isNull();
      assertThat(sorted.next()).isNull();
    }
    assertThat(folder).isEmptyDirectory();
  }
}
