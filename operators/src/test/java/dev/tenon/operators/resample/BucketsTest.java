package dev.tenon.operators.resample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.ColumnRef;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

class BucketsTest {
  private static final TableSchema TIMES =
      TimeTables.schema("t", "instant TIMESTAMP_LTZ(3), clock TIMESTAMP(3)");
  private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

  /** Sao Paulo skipped midnights, Lord Howe moves by half an hour, and Apia skipped a day. */
  private static final List<String> ZONES =
      List.of(
          "Europe/London", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia", "+05:30");

  private static final Map<String, UnaryOperator<LocalDate>> FIRST_DAY =
      Map.of(
          "1d", day -> day,
          "1w", day -> day.with(DayOfWeek.MONDAY),
          "1mo", day -> day.withDayOfMonth(1),
          "1q", day -> day.with(IsoFields.DAY_OF_QUARTER, 1),
          "1y", day -> day.withDayOfYear(1));

  @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
  void aCalendarBucketStartsWhenItsFirstDayDoesInTheZone(@ForAll long seed) {
    Random random = new Random(seed);
    ZoneId zone = ZoneId.of(ZONES.get(random.nextInt(ZONES.size())));
    FIRST_DAY.forEach(
        (every, firstDay) -> {
          Buckets buckets = buckets(Resample.on("instant", every).zone(zone));
          Instant time = Instant.parse("1965-01-01T00:00:00Z");
          for (int i = 0; i < 2000; i++) {
            time = time.plusSeconds(1800L * random.nextInt(1000));
            LocalDate first = firstDay.apply(LocalDate.ofInstant(time, zone));
            TimestampData start = buckets.startOf(TimestampData.fromInstant(time));
            assertThat(start.toInstant()).isEqualTo(first.atStartOfDay(zone).toInstant());
            assertThat(buckets.startOf(buckets.lastOf(start))).isEqualTo(start);
            assertThat(buckets.lastOf(start).toInstant())
                .isBetween(time, start.toInstant().plus(buckets.longest()));
          }
        });
  }

  @Test
  void anOffsetIsOnTheClockAndHoursAreAFixedLength() {
    Resample tradingDays = Resample.on("instant", "1d").zone(NEW_YORK).offset(Duration.ofHours(17));
    assertThat(bucket(tradingDays, "2024-03-10T12:00:00Z"))
        .isEqualTo("2024-03-09T22:00:00Z to 2024-03-10T21:00:00Z");
    assertThat(bucket(Resample.on("instant", "24h").zone(NEW_YORK), "2024-03-10T12:00:00Z"))
        .isEqualTo("2024-03-10T00:00:00Z to 2024-03-11T00:00:00Z");
  }

  @Test
  void aZonelessTimeIsCutOnItsOwnClockAndAnOriginCountsMonthsFromItsDay() {
    assertThat(bucket(Resample.on("clock", "1d").zone(NEW_YORK), "2024-03-10T12:00:00Z"))
        .isEqualTo("2024-03-10T00:00:00Z to 2024-03-11T00:00:00Z");
    assertThat(bucket(Resample.on("clock", "1mo").origin("2024-01-31"), "2024-03-10T12:00:00Z"))
        .isEqualTo("2024-02-29T00:00:00Z to 2024-03-31T00:00:00Z");
  }

  @Test
  void aLengthThatIsNeitherKindIsRefused() {
    assertThatThrownBy(() -> Resample.on("t", "1.5mo")).hasMessageContaining("a whole number of");
    assertThatThrownBy(() -> Resample.on("t", "0w")).hasMessageContaining("longer than zero");
  }

  private static String bucket(Resample spec, String time) {
    Buckets buckets = buckets(spec);
    TimestampData start = buckets.startOf(TimestampData.fromInstant(Instant.parse(time)));
    return start.toInstant() + " to " + buckets.lastOf(start).toInstant().plusNanos(1);
  }

  private static Buckets buckets(Resample spec) {
    return new Buckets(new ColumnRef(TIMES, TIMES.position(spec.on(), "cut")), spec);
  }
}
