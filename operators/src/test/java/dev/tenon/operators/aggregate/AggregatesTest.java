package dev.tenon.operators.aggregate;

import static dev.tenon.operators.aggregate.NaiveAggregates.calls;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.aggregate.NaiveAggregates.Weighted;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.series.ListSeries;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.DoubleType;
import org.junit.jupiter.api.Test;

class AggregatesTest {
  private static final TableSchema DOUBLES = TimeTables.schema("t", "x DOUBLE, w DOUBLE");
  private static final Aggregates ALL = Aggregates.of(DOUBLES, NaiveAggregates.ALL);

  @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
  void aSlidingWindowIsAsIfTheRowsThatLeftHadNeverCome(@ForAll long seed) {
    Random random = new Random(seed);
    double wildness = List.of(0.0, 0.02, 0.5).get(random.nextInt(3));
    int widest = 2 + random.nextInt(20);
    SlidingAccumulators window = ALL.sliding(queue -> new ListSeries<>(List.of()));
    List<Weighted> rows = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      if (random.nextInt(widest) < rows.size()) {
        window.removeOldest(row(DOUBLES, rows.remove(0)));
      } else {
        rows.add(Weighted.random(random, wildness));
        window.add(row(DOUBLES, rows.get(rows.size() - 1)));
      }
      assertThat(print(ALL, window::finish)).as("%s", rows).isEqualTo(NaiveAggregates.of(rows));
    }
  }

  @Property(tries = 100, seed = "1", shrinking = ShrinkingMode.OFF)
  void partsThatAreStoredAndMergedEqualTheWhole(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    double wildness = random.nextDouble();
    List<Weighted> rows =
        Stream.generate(() -> Weighted.random(random, wildness)).limit(random.nextInt(20)).toList();
    Supplier<GroupAccumulators> empty = ALL.summaries();
    List<GroupAccumulators> parts = Stream.generate(empty).limit(3).toList();
    for (int i = rows.size() - 1; i >= 0; i--) {
      KeyBuffer order = new KeyBuffer();
      order.putShortest(i);
      parts.get(random.nextInt(3)).add(row(DOUBLES, rows.get(i)), order);
    }
    GroupAccumulators whole = empty.get();
    for (GroupAccumulators part : parts) {
      DataOutputSerializer stored = new DataOutputSerializer(64);
      part.write(stored);
      whole.merge(new DataInputDeserializer(stored.getCopyOfBuffer()));
    }
    assertThat(print(ALL, whole::finish)).as("%s", rows).isEqualTo(NaiveAggregates.of(rows));
  }

  @Test
  void aWeightedMeanOfTextIsWorkedOutInDecimal() {
    TextForm text = TextForm.of(TextForm.Kind.INFERRED);
    TableSchema table =
        TableSchema.of(
            "t.csv",
            List.of(
                new Column("x", new DoubleType(), text), new Column("w", new DoubleType(), text)));
    assertThat(over(table, "wmean(x, w)", "0.1,3", "0.2,3", "NA,7", "9,")).isEqualTo("0.15");
    assertThat(over(table, "wmean(x, w)", "1,0.1", "2,0.2", "3,-0.3")).isEmpty();
  }

  @Test
  void integersBeyondADoubleStayExact() {
    TableSchema table = TimeTables.schema("t", "n BIGINT");
    assertThat(over(table, "sum(n)", "9007199254740992", "1", "9007199254740993", "-3"))
        .isEqualTo("18014398509481983");
  }

  @Test
  void callsAreReadAsPeopleWriteThem() {
    assertThat(Aggregate.parse("a", " WMean( `px, net` ,size ) ").inputs())
        .containsExactly("px, net", "size");
    assertThat(Aggregate.parse("a", "sum(Price (USD))").inputs()).containsExactly("Price (USD)");
    assertThatThrownBy(() -> calls("wmean(px)")).hasMessageContaining("a value and a weight");
    assertThatThrownBy(() -> calls("sum(*)")).hasMessageContaining("only count takes *");
    assertThatThrownBy(() -> calls("meen(px)")).hasMessageContaining("did you mean \"mean\"");
  }

  private static String over(TableSchema table, String call, String... rows) {
    Aggregates aggregates = Aggregates.of(table, calls(call));
    SlidingAccumulators summary = aggregates.sliding(queue -> new ListSeries<>(List.of()));
    Stream.of(rows).forEach(values -> summary.add(row(table, values)));
    return print(aggregates, summary::finish);
  }

  private static BinaryRowData row(TableSchema table, Object values) {
    return Rows.wrap(TimeTables.row(table, values.toString()), table.width());
  }

  private static String print(Aggregates aggregates, ObjIntConsumer<RowWriter> finish) {
    TableSchema result = TableSchema.of("result", aggregates.columns());
    RowWriter writer = new RowWriter(result);
    writer.start();
    finish.accept(writer, 0);
    return TimeTables.print(result, writer.finish());
  }
}
