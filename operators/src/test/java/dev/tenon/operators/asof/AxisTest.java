package dev.tenon.operators.asof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Tolerance;
import dev.tenon.schemas.values.ColumnRef;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class AxisTest {
  @Test
  void integerDistancesDoNotOverflow() {
    Axis axis = axis("BIGINT", "BIGINT", "9223372036854775807");
    assertThat(axis.isWithinTolerance(0L, Long.MAX_VALUE)).isTrue();
    assertThat(axis.isWithinTolerance(-1L, Long.MAX_VALUE)).isFalse();
    assertThat(axis.isCloserToAfter(Long.MIN_VALUE, 0L, Long.MAX_VALUE)).isTrue();
  }

  @Test
  void timesAreMeasuredToTheNanosecondOverAllYears() {
    TimestampData first =
        TimestampData.fromInstant(Instant.parse("0001-01-01T00:00:00.000000001Z"));
    TimestampData last = TimestampData.fromInstant(Instant.parse("9999-12-31T00:00:00.000000002Z"));
    assertThat(axis("TIMESTAMP(9)", "DATE", "3652058d1ns").isWithinTolerance(first, last)).isTrue();
    assertThat(axis("TIMESTAMP(9)", "DATE", "3652058d").isWithinTolerance(first, last)).isFalse();
  }

  @Test
  void decimalsAreExactAndAFloatToleranceIsTheColumnsNearestValue() {
    assertThat(
            axis("DECIMAL(5, 1)", "INT", "0.1")
                .isWithinTolerance(new BigDecimal("1.0"), new BigDecimal("1.1")))
        .isTrue();
    assertThat(axis("DOUBLE", "DOUBLE", "0.1").isWithinTolerance(0.0, 0.1)).isTrue();
    assertThat(axis("DOUBLE", "DOUBLE", "0.1").isWithinTolerance(0.0, Math.nextUp(0.1))).isFalse();
  }

  @Test
  void anInfinityIsNearOnlyToItself() {
    Axis axis = axis("DOUBLE", "DOUBLE", "1e300");
    assertThat(axis.isWithinTolerance(1.0, Double.POSITIVE_INFINITY)).isFalse();
    assertThat(axis.isWithinTolerance(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY)).isTrue();
    assertThat(axis.isCloserToAfter(Double.NEGATIVE_INFINITY, 0.0, 1e308)).isTrue();
  }

  @Test
  void aToleranceOfTheWrongKindIsRefused() {
    assertThatThrownBy(() -> axis("DATE", "DATE", "5"))
        .hasMessageContaining("the tolerance 5 needs a unit");
    assertThatThrownBy(() -> axis("INT", "INT", "5s")).hasMessageContaining("is a duration");
    assertThatThrownBy(() -> axis("INT", "DATE", "5")).hasMessageContaining("cannot compare");
  }

  @Test
  void aTextColumnIsRefusedWithThePlaceThatMadeItText() {
    TextForm form =
        new TextForm(TextForm.Kind.TEXT, false, TimeFormat.YEAR_FIRST, "l.csv:3 has \"soon\"");
    ColumnRef text =
        new ColumnRef(
            TableSchema.of("l.csv", List.of(new Column("t", VarCharType.STRING_TYPE, form))), 0);
    assertThatThrownBy(() -> new Axis(text, text, AsOf.on("t")))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("\"t\"", "l.csv:3 has \"soon\"");
  }

  private static Axis axis(String left, String right, String tolerance) {
    return new Axis(
        new ColumnRef(TimeTables.schema("l", "t " + left), 0),
        new ColumnRef(TimeTables.schema("r", "t " + right), 0),
        AsOf.on("t").tolerance(Tolerance.parse(tolerance)));
  }
}
