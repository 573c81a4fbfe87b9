package dev.tenon.server.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.server.NaiveBlotter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class LazyOrderingTest {
  private static final TableSchema SCHEMA =
      TableSchema.of(
              "blotter",
              List.of(
                  Column.of("id", new BigIntType()),
                  Column.of("ric", VarCharType.STRING_TYPE),
                  Column.of("bid", new DecimalType(8, 2))))
          .withKey(List.of("id"));

  private final RowCells reader = new RowCells(SCHEMA);

  private record Held(NaiveBlotter.View view, LazyOrdering ordering) {}

  /** Buckets of one to four rows, so that small tables are cut, split, cooled and cut again. */
  @Property(tries = 150, seed = "19")
  void aSliceEqualsThatOfTheSortedAndFilteredTable(@ForAll long seed) {
    Random random = new Random(seed);
    NaiveBlotter model = new NaiveBlotter();
    KeptTable table = new KeptTable(SCHEMA, 0, 1 + random.nextInt(4));
    List<Held> held = new ArrayList<>();
    int ids = 1 + random.nextInt(300);
    for (int step = 0; step < 200; step++) {
      change(model, table, random, ids);
      if (held.size() < 4) {
        NaiveBlotter.View view = NaiveBlotter.View.any(random);
        held.add(new Held(view, table.hold(query(view))));
      }
      Held one = held.get(random.nextInt(held.size()));
      switch (random.nextInt(20)) {
        case 0 -> table.release(held.remove(held.indexOf(one)).ordering());
        case 1, 2, 3 -> table.cool();
        case 4, 5, 6, 7, 8 -> table.advance(random.nextInt(100));
        case 9 ->
            assertThat(table.snapshot().select(one.ordering().query()).stream().map(this::cells))
                .containsExactlyElementsOf(model.rows(one.view()));
        default -> compare(model, table, one, random);
      }
    }
  }

  @Test
  void aLogKeepsItsNewestRowsWhateverOrderTheyCameIn() {
    KeptTable log = new KeptTable(SCHEMA.withKey(List.of()), 2, 4);
    for (long age : new long[] {2, 9, 1, 5}) {
      log.put(key(age), bytes(new NaiveBlotter.Line(age, null, null)));
    }
    assertThat(all(log)).extracting(row -> row.get(0)).containsExactly("1", "2");
  }

  @Test
  void aTableWithATimeIgnoresAnOlderRecord() {
    KeptTable table = new KeptTable(SCHEMA.withTime("bid"), 0, 4);
    table.put(key(1), bytes(new NaiveBlotter.Line(1, "first", new BigDecimal("2.00"))));
    table.put(key(1), bytes(new NaiveBlotter.Line(1, "as new", new BigDecimal("2.00"))));
    table.put(key(1), bytes(new NaiveBlotter.Line(1, "older", new BigDecimal("1.00"))));
    assertThat(all(table)).containsExactly(List.of("1", "as new", "2.00"));
  }

  private List<List<String>> all(KeptTable table) {
    return table.snapshot().select(new RowQuery(List.of(), List.of())).stream()
        .map(this::cells)
        .toList();
  }

  private void compare(NaiveBlotter model, KeptTable table, Held one, Random random) {
    List<List<String>> expected = model.rows(one.view());
    int first = random.nextInt(expected.size() + 3);
    int count = random.nextInt(20);
    List<KeptTable.KeptRow> slice;
    while ((slice = one.ordering().slice(first, count)) == null) {
      assertThat(table.advance(50)).isTrue();
    }
    assertThat(slice.stream().map(row -> cells(row.bytes())))
        .containsExactlyElementsOf(expected.stream().skip(first).limit(count).toList());
    assertThat(one.ordering().size()).isEqualTo(expected.size());
  }

  /** Mostly a few changes, and now and then a flood of puts or of deletes. */
  private static void change(NaiveBlotter model, KeptTable table, Random random, int ids) {
    double deletes = random.nextInt(5) == 0 ? 0.9 : 0.1;
    for (int left = random.nextInt(random.nextInt(25) == 0 ? 600 : 6); left > 0; left--) {
      long id = random.nextInt(ids) - 40L;
      if (random.nextDouble() < deletes) {
        model.delete(id);
        table.delete(key(id));
      } else {
        table.put(key(id), bytes(model.put(id, random)));
      }
    }
  }

  private static RowQuery query(NaiveBlotter.View view) {
    return new RowQuery(
        view.sort().stream()
            .map(by -> new RowQuery.Sort(SCHEMA.position(by.column(), ""), by.descending()))
            .toList(),
        view.filters().stream()
            .map(on -> ColumnFilter.parse(SCHEMA, SCHEMA.position(on.column(), ""), on.typed()))
            .toList());
  }

  private static byte[] key(long id) {
    return new RowCells(SCHEMA).at(bytes(new NaiveBlotter.Line(id, null, null))).key(0).toBytes();
  }

  private static byte[] bytes(NaiveBlotter.Line line) {
    RowWriter row = new RowWriter(SCHEMA);
    row.start();
    row.set(0, line.id());
    row.set(1, StringData.fromString(line.ric()));
    row.set(2, line.bid() == null ? null : DecimalData.fromBigDecimal(line.bid(), 8, 2));
    return row.toBytes();
  }

  private List<String> cells(byte[] row) {
    reader.at(row);
    return IntStream.range(0, SCHEMA.width()).mapToObj(reader::text).toList();
  }
}
