package dev.tenon.schemas.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.junit.jupiter.api.Test;

/** {@link CommonType} and {@link Conversion} together: a value is kept exactly, or refused. */
class WideningTest {
  private static final List<LogicalType> EXACT =
      List.of(
          new TinyIntType(),
          new SmallIntType(),
          new IntType(),
          new BigIntType(),
          new DecimalType(20, 0),
          new DecimalType(9, 4),
          new DecimalType(30, 8));

  @Test
  void anyTwoExactTypesWidenWithoutLoss() {
    Random random = new Random(3);
    for (LogicalType a : EXACT) {
      for (LogicalType b : EXACT) {
        assertThat(common(of(a), of(b))).isEqualTo(common(of(b), of(a)));
        for (int i = 0; i < 100; i++) {
          BigDecimal number =
              new BigDecimal(
                  new BigInteger(random.nextInt(100), random), LogicalTypeChecks.getScale(a));
          Object value = Numbers.exactly(i % 2 == 0 ? number : number.negate(), a);
          if (value != null) {
            assertThat(Numbers.exact(widen(value, of(a), of(b))))
                .isEqualByComparingTo(Numbers.exact(value));
          }
        }
      }
    }
  }

  @Test
  void aValueThatTheWiderTypeCannotHoldIsRefused() {
    Column doubles = of(new DoubleType());

    assertThat(widen(1L << 60, of(new BigIntType()), doubles)).isEqualTo(0x1p60);
    assertThat(widen(0.1f, of(new FloatType()), doubles)).isEqualTo((double) 0.1f);
    assertThatThrownBy(() -> widen((1L << 53) + 1, of(new BigIntType()), doubles))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("9007199254740993", "in t0");
    assertThatThrownBy(() -> widen(Long.MAX_VALUE, of(new BigIntType()), doubles))
        .isInstanceOf(UserException.class);
    assertThatThrownBy(
            () -> widen(Long.MAX_VALUE, of(new BigIntType()), of(new DecimalType(38, 30))))
        .isInstanceOf(UserException.class);
  }

  @Test
  void timesWidenToTheFinestUnit() {
    Column nanos = of(new TimestampType(9));

    assertThat(common(of(new DateType()), nanos, of(new TimestampType(3)))).isEqualTo(nanos);
    assertThat(widen(-1, of(new DateType()), nanos))
        .isEqualTo(TimestampData.fromEpochMillis(-86_400_000));
  }

  @Test
  void textThatIsSpeltAlikeStaysText() {
    Column common = common(inferred(new BigIntType(), false), inferred(new DoubleType(), false));

    assertThat(common).isEqualTo(inferred(new DoubleType(), false));
    assertThat(widen(StringData.fromString("1,5"), inferred(new DoubleType(), true), common))
        .isEqualTo(1.5);
  }

  @Test
  void untypedColumnsThatDifferMeetAsText() {
    assertThat(common(inferred(new BigIntType(), false), inferred(new DateType(), false)).type())
        .isEqualTo(VarCharType.STRING_TYPE);
  }

  @Test
  void aColumnWithoutValuesTakesAnyType() {
    Column empty = new Column("v", VarCharType.STRING_TYPE, TextForm.of(TextForm.Kind.EMPTY));
    Column ints = of(new IntType());

    assertThat(common(empty, of(new NullType()), ints)).isEqualTo(ints);
    assertThat(widen(null, of(new NullType()), ints)).isNull();
    assertThat(widen(null, empty, ints)).isNull();
  }

  private static Object widen(Object value, Column own, Column other) {
    Conversion conversion = Conversion.between(refs(own).get(0), common(own, other), null);
    return conversion == null ? value : conversion.apply(GenericRowData.of(value));
  }

  private static Column common(Column... columns) {
    return CommonType.of("v", refs(columns), null);
  }

  private static List<ColumnRef> refs(Column... columns) {
    return IntStream.range(0, columns.length)
        .mapToObj(i -> new ColumnRef(TableSchema.of("t" + i, List.of(columns[i])), 0))
        .toList();
  }

  private static Column of(LogicalType type) {
    return Column.of("v", type);
  }

  private static Column inferred(LogicalType type, boolean decimalComma) {
    return new Column(
        "v", type, new TextForm(TextForm.Kind.INFERRED, decimalComma, TimeFormat.YEAR_FIRST, ""));
  }
}
