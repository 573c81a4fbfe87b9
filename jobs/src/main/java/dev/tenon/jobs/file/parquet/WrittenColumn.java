package dev.tenon.jobs.file.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.format.FineClock;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.values.ValueReader;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** One of a table's columns on its way into a file: what its vectors hold, as Parquet stores it. */
final class WrittenColumn {
  /** A time within so many milliseconds of 1970 is finite, and can be counted in any unit. */
  private static final long ORDINARY_MILLIS = Long.MAX_VALUE / 1_000_000 - 1;

  private final Column column;
  private final WrittenField field;
  private final ValueReader reader;
  private final RowWriter single;
  private final boolean clock;

  WrittenColumn(TableSchema table, int position) {
    column = table.column(position);
    field = WrittenField.of(column);
    TableSchema alone = TableSchema.of(table.label(), List.of(column));
    reader = new ValueReader(alone, 0);
    single = new RowWriter(alone);
    clock = FineClock.unitOf(column) != null;
  }

  WrittenField field() {
    return field;
  }

  /** What each dictionary starts with, since that is where readers look for categories. */
  List<String> categories() {
    return column.provenance().form() instanceof Provenance.Categories categories
        ? categories.values()
        : List.of();
  }

  ColumnEncoder startChunk(PageBuilder page) {
    boolean keptBytes =
        !(column.provenance().form() instanceof Provenance.Fixed)
            && (column.type().is(LogicalTypeFamily.CHARACTER_STRING)
                || column.storedType().is(LogicalTypeFamily.BINARY_STRING));
    return field.number() != null || keptBytes
        ? new FlatEncoder(this, page)
        : new GeneralEncoder(this, page);
  }

  /** Flink's internal value, parsed if the column is stored as text. */
  @Nullable Object value(ColumnVector vector, int row) {
    single.start();
    single.copy(0, vector, row);
    Object value =
        column.is(TextForm.Kind.JSON)
            ? reader.stored(single.finish())
            : reader.read(single.finish());
    return clock && value != null && TextParser.isNullMarker(value.toString()) ? null : value;
  }

  /** For a field of numbers: the vector with the bits that Parquet stores in its slots. */
  ColumnVector numbers(ColumnVector vector, int count) {
    if (column.text() != null) {
      return oneByOne(vector, count);
    }
    long[] slots = vector.slots();
    long[] numbers =
        switch (column.type().getTypeRoot()) {
          case TINYINT -> signExtended(slots, count, Byte.SIZE);
          case SMALLINT -> signExtended(slots, count, Short.SIZE);
          case DATE ->
              Arrays.stream(slots, 0, count).map(day -> EpochUnit.storedDay((int) day)).toArray();
          case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> counts(vector, count);
          case DECIMAL ->
              vector.storage() == FieldStorage.WIDE_DECIMAL ? unsigned(vector, count) : slots;
          default -> slots;
        };
    return numbers(numbers, vector.nulls());
  }

  private static ColumnVector numbers(long[] slots, boolean @Nullable [] nulls) {
    return new ColumnVector(
        FieldStorage.IN_SLOT, slots, nulls, ColumnVector.NO_NANOS, ColumnVector.NO_HEAP);
  }

  private ColumnVector oneByOne(ColumnVector vector, int count) {
    long[] numbers = new long[count];
    boolean[] nulls = new boolean[count];
    for (int row = 0; row < count; row++) {
      Object value = value(vector, row);
      nulls[row] = value == null;
      numbers[row] = value == null ? 0 : number(value);
    }
    return numbers(numbers, nulls);
  }

  private long number(Object value) {
    try {
      return requireNonNull(field.number()).applyAsLong(value);
    } catch (UserException e) {
      throw refusal(e);
    }
  }

  UserException refusal(UserException cause) {
    return new UserException("cannot write Parquet: " + column.blame(cause).getMessage(), cause);
  }

  private static long[] signExtended(long[] slots, int count, int bits) {
    long[] numbers = new long[count];
    for (int row = 0; row < count; row++) {
      numbers[row] = slots[row] << -bits >> -bits;
    }
    return numbers;
  }

  /** The only wide decimals that are stored as numbers are those read from 64 unsigned bits. */
  private static long[] unsigned(ColumnVector decimals, int count) {
    long[] numbers = new long[count];
    for (int row = 0; row < count; row++) {
      long slot = decimals.slots()[row];
      for (int at = (int) (slot >> Integer.SIZE), end = at + (int) slot; at < end; at++) {
        numbers[row] = numbers[row] << Byte.SIZE | Byte.toUnsignedLong(decimals.heap()[at]);
      }
    }
    return numbers;
  }

  private long[] counts(ColumnVector times, int count) {
    EpochUnit unit = EpochUnit.of(column.type());
    long[] counts = new long[count];
    for (int row = 0; row < count; row++) {
      long millis = times.slots()[row];
      int nanos = times.nanos().length == 0 ? 0 : times.nanos()[row];
      if (Math.abs(millis) > ORDINARY_MILLIS || (unit == EpochUnit.MICROS && nanos % 1000 != 0)) {
        counts[row] = number(TimestampData.fromEpochMillis(millis, nanos));
      } else {
        counts[row] =
            unit == EpochUnit.NANOS
                ? millis * 1_000_000 + nanos
                : unit == EpochUnit.MICROS ? millis * 1000 + nanos / 1000 : millis;
      }
    }
    return counts;
  }
}
