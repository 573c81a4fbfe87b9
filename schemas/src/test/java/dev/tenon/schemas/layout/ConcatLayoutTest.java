package dev.tenon.schemas.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Concat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class ConcatLayoutTest {
  private static final LogicalType INSTANT = new LocalZonedTimestampType(9);

  private final List<String> warnings = new ArrayList<>();

  @Test
  void outerKeepsFirstSeenOrderAndInnerTheFirstInputs() {
    TableSchema a = table("a", "x", "y", "z");
    TableSchema b = table("b", "w", "z", "x");

    assertThat(concat(Concat.outer(), a, b).names()).containsExactly("x", "y", "z", "w");
    assertThat(concat(Concat.inner(), a, b).names()).containsExactly("x", "z");
  }

  @Test
  void typesThatDoNotMixAreRefusedOnlyInAColumnThatIsKept() {
    TableSchema ints = table("ints.parquet", "id", "v");
    TableSchema strings =
        TableSchema.of(
            "strings.parquet",
            List.of(Column.of("id", new IntType()), Column.of("v", VarCharType.STRING_TYPE)));

    assertThatThrownBy(() -> concat(Concat.outer(), ints, strings))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(
            "\"v\" (BIGINT) in ints.parquet", "\"v\" (STRING) in strings.parquet");
    assertThat(concat(Concat.inner(), ints, strings, table("ids", "id")).columns())
        .containsExactly(Column.of("id", new BigIntType()));
  }

  @Test
  void inputsWithNoColumnInCommonAreRefused() {
    assertThatThrownBy(
            () -> concat(Concat.inner(), table("a", "x"), table("b", "y"), table("c", "x")))
        .hasMessageContaining("b has none of those in a");
  }

  @Test
  void theSourceColumnMayNotHideAnother() {
    assertThatThrownBy(() -> concat(Concat.outer().sourceColumn("x"), table("a", "x")))
        .hasMessageContaining("--source-column");
  }

  @Test
  void indexesLineUpByPositionAndComeFirst() {
    TableSchema result =
        concat(
            Concat.outer(),
            indexed(table("a", "v", "day", "id"), "day", "id"),
            indexed(table("b", "code", "day", "v"), "day", "code"));

    assertThat(result.names()).containsExactly("day", "level_1", "v");
    assertThat(result.index())
        .isEqualTo(
            new Index.Levels(
                List.of(
                    new Index.Level("day", true, null), new Index.Level("level_1", false, null))));
  }

  @Test
  void anUnnamedIndexGivesWayToAColumnNamedIndex() {
    assertThat(
            concat(
                    Concat.outer(),
                    indexed(table("a", "p", "index"), "p"),
                    indexed(table("b", "q"), "q"))
                .names())
        .containsExactly("level_0", "index");
  }

  @Test
  void differentZonesGiveUtcAndOneZoneStays() {
    TableSchema london = zoned("london", "Europe/London");

    assertThat(concat(Concat.outer(), london, zoned("new-york", "America/New_York")).index())
        .isEqualTo(zoned("utc", "UTC").index());
    assertThat(concat(Concat.outer(), london, london).index()).isEqualTo(london.index());
  }

  @Test
  void indexesOfDifferentKindsOrDepthsAreRefused() {
    TableSchema one = indexed(table("one", "t", "u"), "t");

    assertThatThrownBy(() -> concat(Concat.outer(), one, table("plain", "t")))
        .hasMessageContainingAll("one", "1 level", "plain", "range index");
    assertThatThrownBy(() -> concat(Concat.outer(), one, indexed(table("two", "t", "u"), "t", "u")))
        .hasMessageContainingAll("1 level", "2 levels");
    assertThatThrownBy(() -> concat(Concat.outer(), one, zoned("times", "UTC")))
        .hasMessageContainingAll("index of BIGINT", "times", "index of TIMESTAMP_LTZ");
  }

  @Test
  void rangesWithOneStepKeepTheFirstStart() {
    assertThat(concat(Concat.outer(), range("a", 10, 2), range("b", 0, 2)).index())
        .isEqualTo(new Index.Range(10, 2));
    assertThat(warnings).isEmpty();
  }

  @Test
  void rangesWithDifferentStepsRestartWithAWarning() {
    assertThat(concat(Concat.outer(), range("a", 10, 2), range("b", 5, 3)).index())
        .isEqualTo(Index.DEFAULT);
    assertThat(warnings).singleElement().asString().contains("a has step 2", "b has step 3");
  }

  @Test
  void seriesLineUpWhateverTheirNames() {
    TableSchema bid = indexed(table("a", "d", "bid", "size"), "d").withSeries("bid");
    TableSchema ask = indexed(table("b", "ask", "d"), "d").withSeries("ask");

    assertThat(concat(Concat.inner(), bid, ask).names()).containsExactly("d", "value");
    assertThat(concat(Concat.outer(), bid, bid).names()).containsExactly("d", "bid");
    assertThat(concat(Concat.outer(), bid, ask).series()).isEqualTo("value");
    assertThatThrownBy(() -> concat(Concat.outer(), indexed(table("frame", "d", "bid"), "d"), bid))
        .hasMessageContaining("a, which is a series, and frame, which is not");
  }

  private TableSchema concat(Concat spec, TableSchema... inputs) {
    return ConcatLayout.of("all", List.of(inputs), spec, warnings::add).schema();
  }

  private static TableSchema table(String label, String... names) {
    return TableSchema.of(
        label, Arrays.stream(names).map(name -> Column.of(name, new BigIntType())).toList());
  }

  private static TableSchema indexed(TableSchema table, String... levels) {
    return table.withIndex(
        new Index.Levels(
            Arrays.stream(levels).map(name -> new Index.Level(name, true, null)).toList()));
  }

  private static TableSchema zoned(String label, String zone) {
    return TableSchema.of(label, List.of(Column.of("t", INSTANT)))
        .withIndex(new Index.Levels(List.of(new Index.Level("t", true, zone))));
  }

  private static TableSchema range(String label, long start, long step) {
    return table(label, "v").withIndex(new Index.Range(start, step));
  }
}
