package dev.tenon.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.RowStream;
import dev.tenon.Tenon;
import dev.tenon.jobs.live.Desk;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.operators.asof.AsOfStep;
import dev.tenon.operators.concat.ConcatStep;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.resample.ResampleStep;
import dev.tenon.operators.window.WindowStep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One definition gives the same rows over files, over topics and in the library, and in every
 * format.
 */
class RandomPlansTest {
  private static final LocalDateTime OPEN = LocalDateTime.of(2024, 1, 2, 9, 0);
  private static final List<String> FORMATS = List.of("jsonl", "parquet", "avro", "arrow", "xlsx");
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The key of a last row, which takes time past all others. */
  private static final String CLOSE = "close";

  private record Tick(LocalDateTime ts, String k, int value) {}

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void everyWayOfRunningAPlanGivesTheSameRows(int seed, @TempDir Path folder) throws Exception {
    Random random = new Random(seed);
    Map<String, List<Tick>> logs = Map.of("x", ticks(random, 0), "y", ticks(random, 1));
    String steps = steps(random);
    Workdir here = new Workdir(folder);
    logs.forEach(
        (name, ticks) ->
            here.with(
                name + ".csv",
                ticks.stream()
                    .map(tick -> text(tick.ts) + "," + tick.k + "," + tick.value + "\n")
                    .collect(Collectors.joining("", "ts,k," + name + "\n", ""))));
    here.with(
        "files.yaml",
        """
        tables:
          x: {file: x.csv, columns: {ts: TIMESTAMP(3), x: INT}}
          y: {file: y.csv, columns: {ts: TIMESTAMP(3), y: INT}}
        %soutputs:
          result: [{file: "-"}, %s]
        """
            .formatted(
                steps,
                FORMATS.stream()
                    .map(format -> "{file: out." + format + "}")
                    .collect(Collectors.joining(", "))));
    String csv = here.output("run files.yaml -p 2");
    List<String> expected = compared(csv.lines().skip(1));
    assertThat(expected).as(steps).isNotEmpty();

    for (String format : FORMATS) {
      assertThat(here.output("concat out." + format)).as(format + "\n" + steps).isEqualTo(csv);
    }
    Pipeline pipeline = PipelineFile.read("files.yaml", folder, Map.of());
    for (RuntimeExecutionMode mode :
        List.of(RuntimeExecutionMode.BATCH, RuntimeExecutionMode.STREAMING)) {
      assertThat(inTheLibrary(pipeline, logs, mode)).as(mode + "\n" + steps).isEqualTo(expected);
    }
    try (Desk desk = new Desk(folder)) {
      logs.forEach(
          (name, ticks) ->
              desk.send(
                  name,
                  ticks.stream()
                      .map(
                          tick ->
                              "k|{'ts':'%s','k':'%s','%s':%d}"
                                  .formatted(text(tick.ts), tick.k, name, tick.value))
                      .toArray(String[]::new)));
      desk.define(
          """
          tables:
            x: {kafka: "${N}.x", columns: {ts: TIMESTAMP(3), k: STRING, x: INT}, time: ts}
            y: {kafka: "${N}.y", columns: {ts: TIMESTAMP(3), k: STRING, y: INT}, time: ts}
          %soutputs:
            result: {kafka: "${N}.result"}
          """
              .formatted(steps));
      desk.start();
      desk.await(
          () ->
              assertThat(compared(desk.values("result").stream().map(RandomPlansTest::asCsv)))
                  .as(steps)
                  .isEqualTo(expected));
      assertThat(desk.values("rejects")).isEmpty();
    }
  }

  /** No two rows of the two logs have one time. */
  private static List<Tick> ticks(Random random, int parity) {
    List<Tick> ticks = new ArrayList<>();
    for (int second = parity; second < 120; second += 2 * (1 + random.nextInt(3))) {
      ticks.add(new Tick(OPEN.plusSeconds(second), "K" + random.nextInt(3), random.nextInt(100)));
    }
    ticks.add(new Tick(OPEN.plusHours(1), CLOSE, 0));
    return ticks;
  }

  /** A chain of steps from the log x to the table result. */
  private static String steps(Random random) {
    List<String> kinds =
        new ArrayList<>(
            List.of(
                "asof: {left: %s, right: y, on: ts, by: k, suffix: _a, tolerance: 9s, direction: "
                    + List.of("backward", "forward", "nearest").get(random.nextInt(3))
                    + "}",
                "asof: {left: %s, right: y, on: ts, by: k, horizons: [-4s, 6s]}",
                "window: {left: %s, right: y, on: ts, by: k, from: -7s, to: 5s, aggregate: {around: sum(y), n: count(*)}}",
                "window: {left: %s, right: y, on: ts, by: k, from: -3s, to: 8s, suffix: _w}",
                "concat: {inputs: [%s, y], distinct: " + random.nextBoolean() + "}",
                "resample: {from: %s, on: ts, every: 10s, by: k, aggregate: {x: max(x), rows: count(*)}}"));
    Collections.shuffle(kinds, random);
    List<String> names = List.of("x", "first", "second", "third", "result");
    return IntStream.range(1, names.size())
        .mapToObj(
            i -> "  %s: {%s}\n".formatted(names.get(i), kinds.get(i).formatted(names.get(i - 1))))
        .collect(Collectors.joining());
  }

  private static List<String> inTheLibrary(
      Pipeline pipeline, Map<String, List<Tick>> logs, RuntimeExecutionMode mode) throws Exception {
    SharedCluster.use();
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment().setRuntimeMode(mode).setParallelism(2);
    Map<String, RowStream> tables = new HashMap<>();
    logs.forEach(
        (name, ticks) ->
            tables.put(
                name,
                RowStream.of(
                        name,
                        env.fromData(
                            ticks.stream()
                                .map(tick -> Row.of(tick.ts, tick.k, tick.value))
                                .toList(),
                            Types.ROW_NAMED(
                                new String[] {"ts", "k", name},
                                Types.LOCAL_DATE_TIME,
                                Types.STRING,
                                Types.INT)))
                    .withTime("ts")));
    for (TableDefinition table : pipeline.tables().values()) {
      if (table.step() instanceof Step step) {
        tables.put(table.name(), call(step, step.inputs().stream().map(tables::get).toList()));
      }
    }
    return compared(
        tables.get("result").toDataStream().executeAndCollect(100_000).stream()
            .map(
                row ->
                    IntStream.range(0, row.getArity())
                        .mapToObj(field -> text(row.getField(field)))
                        .collect(Collectors.joining(","))));
  }

  private static RowStream call(Step step, List<RowStream> inputs) {
    if (step instanceof AsOfStep asOf) {
      return Tenon.asOf(inputs.get(0), inputs.get(1), asOf.specs().get(0));
    }
    if (step instanceof WindowStep window) {
      return Tenon.window(inputs.get(0), inputs.get(1), window.spec());
    }
    return step instanceof ConcatStep concat
        ? Tenon.concat(inputs, concat.spec())
        : Tenon.resample(inputs.get(0), ((ResampleStep) step).spec());
  }

  private static String asCsv(String json) {
    try {
      return JSON.readTree(json.replace('\'', '"'))
          .valueStream()
          .map((JsonNode value) -> value.isNull() ? "" : value.asText())
          .collect(Collectors.joining(","));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(Object value) {
    return value instanceof LocalDateTime time
        ? time.format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
        : Objects.toString(value, "");
  }

  private static List<String> compared(Stream<String> rows) {
    return rows.filter(row -> !row.contains(CLOSE)).sorted().toList();
  }
}
