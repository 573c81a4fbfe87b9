package dev.tenon.operators.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Offset;
import dev.tenon.schemas.spec.Tolerance;
import dev.tenon.schemas.values.ColumnRef;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class TimeAxisTest {
  @Test
  void integerDistancesDoNotOverflow() {
    BoundOffset reach = reach("BIGINT", "BIGINT", "9223372036854775807");
    assertThat(isWithin(reach, 0L, Long.MAX_VALUE)).isTrue();
    assertThat(isWithin(reach, -1L, Long.MAX_VALUE)).isFalse();
    assertThat(TimeAxis.isCloserToAfter(Long.MIN_VALUE, 0L, Long.MAX_VALUE)).isTrue();
  }

  @Test
  void timesAreMeasuredToTheNanosecondOverAllYears() {
    TimestampData first =
        TimestampData.fromInstant(Instant.parse("0001-01-01T00:00:00.000000001Z"));
    TimestampData last = TimestampData.fromInstant(Instant.parse("9999-12-31T00:00:00.000000002Z"));
    assertThat(isWithin(reach("TIMESTAMP(9)", "DATE", "3652058d1ns"), first, last)).isTrue();
    assertThat(isWithin(reach("TIMESTAMP(9)", "DATE", "3652058d"), first, last)).isFalse();
  }

  @Test
  void decimalsAreExactAndAFloatToleranceIsTheColumnsNearestValue() {
    assertThat(
            isWithin(
                reach("DECIMAL(5, 1)", "INT", "0.1"), new BigDecimal("1.0"), new BigDecimal("1.1")))
        .isTrue();
    assertThat(isWithin(reach("DOUBLE", "DOUBLE", "0.1"), 0.0, 0.1)).isTrue();
    assertThat(isWithin(reach("DOUBLE", "DOUBLE", "0.1"), 0.0, Math.nextUp(0.1))).isFalse();
  }

  @Test
  void anInfinityIsNearOnlyToItself() {
    BoundOffset reach = reach("DOUBLE", "DOUBLE", "1e300");
    assertThat(isWithin(reach, 1.0, Double.POSITIVE_INFINITY)).isFalse();
    assertThat(isWithin(reach, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY)).isTrue();
    assertThat(TimeAxis.isCloserToAfter(Double.NEGATIVE_INFINITY, 0.0, 1e308)).isTrue();
  }

  @Test
  void aToleranceOfTheWrongKindIsRefused() {
    assertThatThrownBy(() -> reach("DATE", "DATE", "5"))
        .hasMessageContaining("the tolerance 5 needs a unit");
    assertThatThrownBy(() -> reach("INT", "INT", "5s")).hasMessageContaining("is a duration");
    assertThatThrownBy(() -> reach("INT", "DATE", "5")).hasMessageContaining("cannot compare");
  }

  @Test
  void aTextColumnIsRefusedWithThePlaceThatMadeItText() {
    TextForm form =
        new TextForm(TextForm.Kind.TEXT, false, TimeFormat.YEAR_FIRST, "l.csv:3 has \"soon\"");
    ColumnRef text =
        new ColumnRef(
            TableSchema.of("l.csv", List.of(new Column("t", VarCharType.STRING_TYPE, form))), 0);
    assertThatThrownBy(() -> new TimeAxis(List.of(List.of(text), List.of(text)), null))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("\"t\"", "l.csv:3 has \"soon\"");
  }

  @Test
  void aShiftNeitherOverflowsNorReachesAnInfinity() {
    BoundOffset up = axis("BIGINT", "BIGINT").shift(Offset.parse("1"), "the horizon");
    assertThat(TimeAxis.compare(up.apply(Long.MAX_VALUE), Long.MAX_VALUE)).isPositive();
    BoundOffset down = axis("BIGINT", "BIGINT").shift(Offset.parse("-0.5"), "the horizon");
    assertThat(List.of(TimeAxis.compare(down.apply(3L), 2L), TimeAxis.compare(down.apply(3L), 3L)))
        .containsExactly(1, -1);
    BoundOffset years = axis("DATE", "DATE").shift(Offset.parse("3000000d"), "the horizon");
    assertThat(TimeAxis.compare(years.apply(TimestampData.fromEpochMillis(0)), Times.INFINITY))
        .isNegative();
    assertThat(years.apply(Times.NEGATIVE_INFINITY)).isEqualTo(Times.NEGATIVE_INFINITY);
  }

  private static boolean isWithin(BoundOffset reach, Object earlier, Object later) {
    return TimeAxis.compare(later, reach.apply(earlier)) <= 0;
  }

  private static BoundOffset reach(String left, String right, String tolerance) {
    return axis(left, right).reach(Tolerance.parse(tolerance));
  }

  private static TimeAxis axis(String left, String right) {
    return new TimeAxis(
        List.of(
            List.of(new ColumnRef(TimeTables.schema("l", "t " + left), 0)),
            List.of(new ColumnRef(TimeTables.schema("r", "t " + right), 0))),
        null);
  }
}
