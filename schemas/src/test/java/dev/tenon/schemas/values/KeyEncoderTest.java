package dev.tenon.schemas.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.junit.jupiter.api.Test;

/** For random values of each domain: the bytes order as the values do, and are prefix-free. */
class KeyEncoderTest {
  private static final int VALUES = 250;

  private final Random random = new Random(7);

  /** A value and the bytes of its key. */
  private record Keyed<T>(T value, byte[] key) {}

  @Test
  void integersOfEveryTypeAndSpellingMatch() {
    List<KeyEncoder> encoders =
        matching(
            Column.of("k", new BigIntType()),
            Column.of("k", new IntType()),
            inferred(new BigIntType()));
    List<Keyed<Long>> all = new ArrayList<>();
    for (int i = 0; i < VALUES; i++) {
      long value =
          i == 0
              ? Long.MIN_VALUE
              : i == 1 ? Long.MAX_VALUE : random.nextLong() >> random.nextInt(64);
      all.add(keyed(value, encoders.get(0), value));
      all.add(keyed((long) (int) value, encoders.get(1), (int) value));
      all.add(
          keyed(
              value,
              encoders.get(2),
              text(String.format(Locale.ROOT, i % 3 == 0 ? "%,d" : "%d", value))));
    }
    checkOrder(all, Comparator.naturalOrder());
  }

  @Test
  void decimalsIntegersAndTheirTextCompareByExactValue() {
    List<KeyEncoder> encoders =
        matching(
            Column.of("k", new DecimalType(38, 6)),
            Column.of("k", new BigIntType()),
            inferred(new DoubleType()));
    List<Keyed<BigDecimal>> all = new ArrayList<>();
    for (int i = 0; i < VALUES; i++) {
      BigInteger digits = new BigInteger(random.nextInt(95), random);
      BigDecimal value =
          new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(9) - 2);
      long whole = value.longValue() % 1000;
      all.add(keyed(value, encoders.get(0), DecimalData.fromBigDecimal(value, 38, 6)));
      all.add(keyed(BigDecimal.valueOf(whole), encoders.get(1), whole));
      all.add(keyed(BigDecimal.valueOf(whole), encoders.get(2), text(whole + ".00")));
      all.add(
          keyed(
              value, encoders.get(2), text(i % 2 == 0 ? value.toString() : value.toPlainString())));
    }
    checkOrder(all, Comparator.naturalOrder());
  }

  @Test
  void floatsHaveOneZeroAndOneNanThatComesLast() {
    List<Double> values =
        new ArrayList<>(
            List.of(
                0.0,
                -0.0,
                Double.NaN,
                Double.longBitsToDouble(-1),
                Double.MIN_VALUE,
                Double.NEGATIVE_INFINITY,
                Double.POSITIVE_INFINITY));
    random.longs(VALUES).mapToDouble(Double::longBitsToDouble).forEach(values::add);
    for (LogicalType beside : List.of(new FloatType(), new BigIntType())) {
      KeyEncoder encoder =
          matching(Column.of("k", new DoubleType()), Column.of("k", beside)).get(0);
      checkOrder(
          values.stream().map(value -> keyed(value + 0.0, encoder, value)).toList(),
          Comparator.naturalOrder());
    }
  }

  @Test
  void anIntegerPastTheLastExactDoubleIsNotItsNeighbour() {
    List<KeyEncoder> encoders =
        matching(Column.of("k", new BigIntType()), Column.of("k", new DoubleType()));
    byte[] floating = key(encoders.get(1), 0x1p53);

    assertThat(key(encoders.get(0), 1L << 53)).isEqualTo(floating);
    assertThat(key(encoders.get(0), (1L << 53) + 1)).isNotEqualTo(floating);
  }

  @Test
  void timesOfEveryUnitCompareAsTimes() {
    List<KeyEncoder> encoders =
        matching(
            Column.of("k", new TimestampType(9)),
            Column.of("k", new DateType()),
            inferred(new TimestampType(9)));
    List<Keyed<LocalDateTime>> all = new ArrayList<>();
    for (int i = 0; i < VALUES; i++) {
      LocalDate day =
          LocalDate.ofEpochDay(
              random.nextInt(i % 2 == 0 ? 4 : 3_000_000) - (i % 2 == 0 ? 2 : 700_000));
      LocalDateTime time =
          day.atStartOfDay().plusNanos(random.nextLong(86_400_000_000_000L) >> random.nextInt(60));
      all.add(keyed(time, encoders.get(0), TimestampData.fromLocalDateTime(time)));
      all.add(keyed(day.atStartOfDay(), encoders.get(1), (int) day.toEpochDay()));
      all.add(keyed(time, encoders.get(2), text(time.toString())));
    }
    checkOrder(all, Comparator.naturalOrder());
  }

  @Test
  void aZonelessTimeMatchesTheInstantInItsZone() {
    List<TableSchema> tables =
        tables(inferred(new TimestampType(3)), inferred(new LocalZonedTimestampType(3)));
    List<KeyEncoder> encoders =
        KeyEncoder.matching(
            tables, List.of(new int[] {0}, new int[] {0}), ZoneId.of("Europe/London"));

    assertThat(key(encoders.get(0), text("2024-06-01 09:00:00")))
        .isEqualTo(key(encoders.get(1), text("2024-06-01T04:00:00-04:00")));
    assertThatThrownBy(() -> key(encoders.get(0), text("2024-10-27 01:30:00")))
        .hasMessageContaining("occurs twice");
    assertThatThrownBy(() -> matching(tables.get(0).column(0), tables.get(1).column(0)))
        .hasMessageContaining("--timezone");
  }

  @Test
  void compoundKeysOfTextAndBytesCompareColumnByColumnWithNullsLast() {
    TableSchema table =
        TableSchema.of("t", List.of(Column.unread("a"), Column.of("b", new VarBinaryType(99))));
    KeyEncoder encoder = KeyEncoder.of(table, new int[] {0, 1});
    List<Keyed<byte[][]>> all = new ArrayList<>();
    for (int i = 0; i < 3 * VALUES; i++) {
      byte[][] parts = {awkwardBytes(), awkwardBytes()};
      all.add(
          keyed(
              parts, encoder, parts[0] == null ? null : StringData.fromBytes(parts[0]), parts[1]));
    }
    Comparator<byte[]> bytes = Comparator.nullsLast(Arrays::compareUnsigned);
    checkOrder(
        all,
        Comparator.<byte[][], byte[]>comparing(parts -> parts[0], bytes)
            .thenComparing(parts -> parts[1], bytes));
  }

  @Test
  void aMarkerIsNullAmongNumbersButNotAmongWords() {
    assertThat(
            matching(inferred(new BigIntType()))
                .get(0)
                .encode(GenericRowData.of(text("NA")), new KeyBuffer()))
        .isFalse();
    assertThat(
            matching(Column.unread("k"))
                .get(0)
                .encode(GenericRowData.of(text("NA")), new KeyBuffer()))
        .isTrue();
  }

  @Test
  void aColumnOfTheNullTypeMeetsAnyOther() {
    KeyEncoder encoder =
        matching(Column.of("k", new NullType()), Column.of("k", new IntType())).get(0);

    assertThat(encoder.encode(new GenericRowData(1), new KeyBuffer())).isFalse();
  }

  @Test
  void theStoredBytesStayAsTheyAre() {
    TableSchema table =
        TableSchema.of(
            "t",
            List.of(
                Column.of("a", new IntType()),
                Column.unread("b"),
                Column.of("c", new DecimalType(5, 2)),
                Column.of("d", new TimestampType(3)),
                Column.unread("e")));
    byte[] key =
        key(
            KeyEncoder.of(table, new int[] {0, 1, 2, 3, 4}),
            300,
            text("a\0"),
            DecimalData.fromUnscaledLong(-12_30, 5, 2),
            TimestampData.fromEpochMillis(5),
            null);

    assertThat(HexFormat.of().formatHex(key))
        .isEqualTo("82012c" + "61010000" + "027efef2e0ff" + "810580" + "ff");
  }

  private byte[] awkwardBytes() {
    byte[] bytes = new byte[random.nextInt(4) == 0 ? random.nextInt(12) : random.nextInt(3)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt(6) - 3);
    }
    return random.nextInt(10) == 0 ? null : bytes;
  }

  private static <T> void checkOrder(List<Keyed<T>> all, Comparator<T> order) {
    for (Keyed<T> a : all) {
      for (Keyed<T> b : all) {
        int shared = Math.min(a.key.length, b.key.length);
        int byBytes = Integer.signum(Arrays.compareUnsigned(a.key, 0, shared, b.key, 0, shared));
        if (byBytes != Integer.signum(order.compare(a.value, b.value))
            || (byBytes == 0 && a.key.length != b.key.length)) {
          throw new AssertionError(
              "the keys of " + a.value + " and " + b.value + " compare as " + byBytes);
        }
      }
    }
  }

  private static <T> Keyed<T> keyed(T value, KeyEncoder encoder, Object... fields) {
    return new Keyed<>(value, key(encoder, fields));
  }

  private static byte[] key(KeyEncoder encoder, Object... fields) {
    KeyBuffer key = new KeyBuffer();
    encoder.encode(GenericRowData.of(fields), key);
    return key.toBytes();
  }

  private static List<KeyEncoder> matching(Column... columns) {
    return KeyEncoder.matching(
        tables(columns), Collections.nCopies(columns.length, new int[] {0}), null);
  }

  private static List<TableSchema> tables(Column... columns) {
    return Arrays.stream(columns).map(column -> TableSchema.of("t", List.of(column))).toList();
  }

  private static Column inferred(LogicalType type) {
    return new Column("k", type, TextForm.of(TextForm.Kind.INFERRED));
  }

  private static StringData text(String value) {
    return StringData.fromString(value);
  }
}
