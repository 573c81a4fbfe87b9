package dev.tenon.operators.resample;

import static dev.tenon.schemas.spec.Resample.Edge.LEFT;
import static dev.tenon.schemas.spec.Resample.Edge.RIGHT;
import static org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus.IDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.aggregate.NaiveAggregates;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.TimelineHarness;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.spec.BucketLength;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.ValuePrinter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.junit.jupiter.api.Test;

class ResamplingTest {
  private static final TableSchema TICKS =
      TimeTables.schema("ticks", "t TIMESTAMP(9), k STRING, x DOUBLE, n BIGINT").withTime("t");
  private static final Duration TEN = Duration.ofMillis(10);

  private record Tick(long nanos, String key, Double x) {
    String text() {
      return TimeTables.millis(nanos) + "," + key + "," + Objects.toString(x, "") + ",";
    }
  }

  @Property(tries = 6, seed = "1", shrinking = ShrinkingMode.OFF)
  void filesAndStreamsBothEqualANaiveGrouping(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    long unit = random.nextBoolean() ? 1_000_000 : 250_000;
    Resample spec =
        new Resample(
            "t",
            new BucketLength.Fixed(Duration.ofNanos(unit * (1 + random.nextInt(20)))),
            List.of("k"),
            NaiveAggregates.calls(
                "sum(x)", "mean(x)", "min(x)", "max(x)", "count(x)", "first(x)", "last(x)"),
            random.nextBoolean() ? LEFT : RIGHT,
            random.nextBoolean() ? LEFT : RIGHT,
            null,
            Duration.ofNanos(unit * (random.nextInt(40) - 20)),
            null);
    List<Tick> ticks = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      Double x =
          random.nextInt(5) == 0
              ? null
              : Math.scalb(random.nextGaussian(), random.nextInt(160) - 80);
      ticks.add(
          new Tick(
              250_000L * (random.nextInt(200) - 100),
              List.of("a", "b", "").get(random.nextInt(3)),
              x));
    }
    List<String> rows = ticks.stream().map(Tick::text).toList();
    List<String> expected = naive(ticks, spec);

    assertThat(batch(TICKS, spec, rows)).isEqualTo(expected);
    try (TimelineHarness live = live(spec)) {
      List<Integer> arrival = new ArrayList<>(IntStream.range(0, rows.size()).boxed().toList());
      Collections.shuffle(arrival, random);
      for (int offset : arrival) {
        live.send(
            0, new Change(Change.Kind.PUT, TimeTables.row(TICKS, rows.get(offset)), 0, offset, 0));
        if (random.nextInt(150) == 0) {
          live.restart(1 + random.nextInt(3));
        }
      }
      live.watermark(Long.MAX_VALUE);
      assertThat(live.takeRows()).containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  private static List<String> naive(List<Tick> ticks, Resample spec) {
    long every = ((BucketLength.Fixed) spec.every()).duration().toNanos();
    List<String> bars = new ArrayList<>();
    for (long start = spec.offset().toNanos() - 400 * every; start < 50_000_000; start += every) {
      long from = start + (spec.closed() == RIGHT ? 1 : 0);
      for (String key : List.of("a", "b", "")) {
        List<Tick> inside =
            ticks.stream()
                .filter(
                    tick -> tick.key.equals(key) && tick.nanos >= from && tick.nanos < from + every)
                .sorted(Comparator.comparing(Tick::nanos))
                .toList();
        if (!inside.isEmpty()) {
          List<Double> values = inside.stream().map(Tick::x).filter(Objects::nonNull).toList();
          bars.add(
              TimeTables.millis(start + (spec.label() == RIGHT ? every : 0))
                  + ","
                  + key
                  + ","
                  + statistics(values));
        }
      }
    }
    return bars;
  }

  private static String statistics(List<Double> values) {
    if (values.isEmpty()) {
      return ",,,,0,,";
    }
    BigDecimal sum = values.stream().map(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);
    double mean = sum.divide(BigDecimal.valueOf(values.size()), new MathContext(500)).doubleValue();
    return Stream.<Number>of(
            sum.doubleValue(),
            mean,
            Collections.min(values),
            Collections.max(values),
            values.size(),
            values.get(0),
            values.get(values.size() - 1))
        .map(
            value ->
                ValuePrinter.print(
                    value, value instanceof Double ? new DoubleType() : new IntType()))
        .collect(Collectors.joining(","));
  }

  @Test
  void textKeepsItsSpellingAndAddsUpInDecimal() throws Exception {
    TableSchema text =
        TableSchema.of(
            "t.csv",
            List.of(
                new Column("t", new DateType(), TextForm.of(TextForm.Kind.INFERRED)),
                new Column("x", new DoubleType(), TextForm.of(TextForm.Kind.INFERRED))));
    Resample weeks =
        Resample.on("t", "7d")
            .origin("2024-01-01")
            .aggregate("sum", "sum(x)")
            .aggregate("max", "max(x)")
            .aggregate("values", "count(x)")
            .aggregate("rows", "count(*)");
    assertThat(
            batch(
                text,
                weeks,
                List.of(
                    "2024-01-02,0.1",
                    "2024-01-07,0.20",
                    "2024-01-03,NA",
                    ",5",
                    "infinity,7",
                    "2023-12-31,1e1")))
        .containsExactly("2023-12-25,10.0,1e1,1,1", "2024-01-01,0.3,0.20,2,3");
  }

  @Test
  void aBarGoesOutWhenTimePassesItsBucketAndLaterRowsForItAreRejects() throws Exception {
    try (TimelineHarness live = live(tenMillis("sum(n)"))) {
      long empty = live.checkpoint().getStateSize();
      send(live, "3,,,1");
      live.watermark(8);
      send(live, "7,,,2");
      live.watermark(9);
      assertThat(live.takeOutput()).containsExactly("<-2>", "0,3", "<-1>");
      live.restart(1);
      send(live, "9.5,,,4", ",,,8");
      assertThat(live.checkpoint().getStateSize()).isEqualTo(empty);
      assertThat(live.rejects())
          .extracting(Reject::reason)
          .containsExactly(
              "late: its bucket had closed when it came", "it has no time, so it is in no bucket");
    }
  }

  @Test
  void theLastBucketClosesWhenTheInputHasBeenIdleForItsLength() throws Exception {
    try (TimelineHarness live = live(tenMillis("sum(n)"))) {
      send(live, "13,,,1");
      live.status(0, IDLE);
      live.pass(TEN.minusMillis(1));
      assertThat(live.takeOutput()).containsExactly("<3>");
      live.pass(Duration.ofMillis(1));
      assertThat(live.takeOutput()).containsExactly("10,1", "<13>", "<idle>");
      send(live, "19,,,2", "20,,,4");
      live.watermark(Long.MAX_VALUE);
      assertThat(live.takeRows()).containsExactly("20,4");
      assertThat(live.rejects()).hasSize(1);
    }
  }

  @Test
  void aLiveDayOfTwentyFiveHoursGoesOutAtItsZonesMidnight() throws Exception {
    TableSchema table = TimeTables.schema("ticks", "t TIMESTAMP_LTZ(3), n INT").withTime("t");
    Resample days =
        Resample.on("t", "1d").zone(ZoneId.of("America/New_York")).aggregate("n", "sum(n)");
    long midnight = Instant.parse("2024-11-04T05:00:00Z").toEpochMilli();
    try (TimelineHarness live = live(table, days)) {
      live.send(0, Change.put(TimeTables.row(table, "2024-11-03T00:00:00-04:00,1")));
      live.watermark(midnight - 2);
      live.restart(2);
      live.send(0, Change.put(TimeTables.row(table, "2024-11-03T23:59:59.999-05:00,2")));
      assertThat(live.takeRows()).isEmpty();
      live.watermark(midnight - 1);
      assertThat(live.takeRows()).containsExactly("2024-11-03T04:00:00Z,3");
    }
  }

  @Test
  void onlyTheFinalSumMustFitItsType() throws Exception {
    String most = ",,," + Long.MAX_VALUE;
    try (TimelineHarness live = live(tenMillis("sum(n)"))) {
      send(live, "1" + most, "2" + most, "3,,,-" + Long.MAX_VALUE, "11" + most, "12,,,1");
      live.watermark(Long.MAX_VALUE);
      assertThat(live.takeRows()).containsExactly("0," + Long.MAX_VALUE);
      assertThat(live.rejects())
          .singleElement()
          .extracting(Reject::reason)
          .asString()
          .contains("9223372036854775808", "BIGINT");
    }
  }

  @Test
  void columnsOfTheWrongKindAreRefused() {
    assertThatThrownBy(() -> BoundResample.of("r", TICKS, tenMillis("mean(k)")))
        .hasMessageContaining("cannot take the mean of \"k\"");
    assertThatThrownBy(
            () -> BoundResample.of("r", TimeTables.schema("s", "t INT"), tenMillis("count(*)")))
        .hasMessageContaining("does not hold times");
    Resample zoned = Resample.on("t", "10ms").origin("2024-01-01T00:00:00Z");
    assertThatThrownBy(() -> BoundResample.of("r", TICKS, zoned))
        .hasMessageContaining("only one has a time zone");
  }

  private static Resample tenMillis(String aggregate) {
    return Resample.on("t", "10ms").aggregate("a", aggregate);
  }

  private static List<String> batch(TableSchema schema, Resample spec, List<String> rows)
      throws Exception {
    return TimeTables.run(
        Resampling.batch(
            "bars", TimeTables.table(TimeTables.batchEnvironment(3), schema, rows), spec));
  }

  private static TimelineHarness live(Resample spec) throws Exception {
    return live(TICKS, spec);
  }

  private static TimelineHarness live(TableSchema table, Resample spec) throws Exception {
    BoundResample resample = BoundResample.of("bars", table, spec);
    TimedInput input = Resampling.timedInput("ticks", resample);
    return new TimelineHarness(
        () -> new ResampleOperator("bars", resample, spec, input),
        List.of(input),
        resample.result());
  }

  private static void send(TimelineHarness live, String... rows) throws Exception {
    for (String row : rows) {
      live.send(0, Change.put(TimeTables.row(TICKS, row)));
    }
  }
}
