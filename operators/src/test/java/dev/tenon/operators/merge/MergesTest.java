package dev.tenon.operators.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.equi.EquiJoins;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Merge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class MergesTest {
  @ParameterizedTest(name = "{0} merge, seed {1}")
  @CsvSource({"FULL, 1", "FULL, 2", "FULL, 3", "INNER, 4", "INNER, 5", "INNER, 6"})
  void anyOrderOfInputsGivesTheRowsOfAChainOfJoins(JoinKind how, int seed) throws Exception {
    Random random = new Random(seed);
    BatchJob job = new BatchJob(1 + seed % 3);
    List<TableSchema> schemas = new ArrayList<>();
    List<List<String>> tables = new ArrayList<>();
    for (int input = 0; input < 5; input++) {
      int percent = how == JoinKind.INNER ? 60 + random.nextInt(40) : 1 + random.nextInt(70);
      List<String> rows = new ArrayList<>(List.of(",null " + input));
      for (int key = -100; key < 300; key++) {
        if (random.nextInt(100) < percent) {
          rows.add(random.nextInt(rows.size()), key + ",v" + input + "_" + key);
        }
      }
      tables.add(rows);
      schemas.add(BatchJob.schema("t" + input, "k,c" + input, rows));
    }
    BatchTable chain = job.table(schemas.get(0), tables.get(0));
    for (int input = 1; input < tables.size(); input++) {
      chain =
          EquiJoins.join(
                  "j" + input,
                  chain,
                  job.table(schemas.get(input), tables.get(input)),
                  EquiJoin.on("k").how(how))
              .table();
    }
    Supplier<List<String>> chained = job.collect(chain);
    List<Supplier<List<Map<String, String>>>> merges = new ArrayList<>();
    for (int round = 0; round < 4; round++) {
      Collections.shuffle(schemas, new Random(seed + round));
      Collections.shuffle(tables, new Random(seed + round));
      BatchInputs inputs = job.inputs(schemas, tables);
      Merge spec = Merge.on("k").how(how);
      BatchTable merged =
          round == 0
              ? Merges.merge("m", inputs, spec, MergeTree.leftToRight(inputs.inputs(), how))
              : Merges.merge("m" + round, inputs, spec);
      Supplier<List<String>> rows = job.collect(merged);
      merges.add(() -> byName(merged.schema(), rows.get()));
    }
    job.run();

    List<Map<String, String>> expected = byName(chain.schema(), chained.get());
    assertThat(expected).hasSizeGreaterThan(20);
    for (Supplier<List<Map<String, String>>> merge : merges) {
      assertThat(merge.get())
          .containsExactlyInAnyOrderElementsOf(expected)
          .isSortedAccordingTo(
              Comparator.comparing(
                  row ->
                      row.get("k").isEmpty() ? Integer.MAX_VALUE : Integer.parseInt(row.get("k"))));
    }
  }

  @Test
  void mergesOnACompoundKeyAndNamesSharedColumnsAfterTheirInputs() throws Exception {
    BatchJob job = new BatchJob(2);
    BatchInputs inputs =
        BatchInputs.union(
            List.of(
                BatchInputs.of(job.table("a", "k,n,v", "x,2,a2", "x,10,a10", "x,,a-", "x,,a--")),
                BatchInputs.of(job.table("b", "N,k,v,w", "10.0,x,b10,W", "1.5,w,b1,", ",x,b-,")),
                BatchInputs.of(job.table("c", "k,n,v"))));
    BatchTable merged = Merges.merge("m", inputs, Merge.on("k", "n"));

    assertThat(merged.schema().names()).containsExactly("k", "n", "v_a", "v_b", "w", "v_c");
    assertThat(job.run(merged))
        .containsExactly(
            "w,1.5,,b1,,", "x,2,a2,,,", "x,10,a10,b10,W,", "x,,a-,,,", "x,,a--,,,", "x,,,b-,,");
  }

  @ParameterizedTest
  @EnumSource(names = {"FULL", "INNER"})
  void mergesAsManyInputsAsTheLimitAllows(JoinKind how) throws Exception {
    List<TableSchema> schemas = new ArrayList<>();
    List<List<String>> tables = new ArrayList<>();
    for (int input = 0; input < Limits.INPUTS; input++) {
      // Sizes that differ make an inner merge one long chain.
      tables.add(input == 0 ? List.of("1,0") : List.of("2," + input, "1," + input));
      schemas.add(TableSchema.of("t" + input, List.of(Column.unread("k"), Column.unread("v"))));
    }
    BatchJob job = new BatchJob(1);
    List<String> rows =
        job.run(Merges.merge("m", job.inputs(schemas, tables), Merge.on("k").how(how)));

    String rest =
        IntStream.range(1, Limits.INPUTS).mapToObj(i -> "," + i).collect(Collectors.joining());
    assertThat(rows)
        .isEqualTo(
            how == JoinKind.FULL ? List.of("1,0" + rest, "2," + rest) : List.of("1,0" + rest));
  }

  @Test
  void refusesMoreInputsThanTheLimit() {
    BatchInputs one = BatchInputs.of(new BatchJob(1).table("a.csv", "k", "1"));

    assertThatThrownBy(
            () ->
                new BatchInputs(
                    Collections.nCopies(Limits.INPUTS + 1, one.inputs().get(0)),
                    one.blocks(),
                    true))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("10001 inputs", "a.csv", "10000");
  }

  @Test
  void refusesARepeatedKeyThatAnInnerMergeWouldDrop() {
    BatchJob job = new BatchJob(2);
    BatchInputs inputs =
        BatchInputs.union(
            List.of(
                BatchInputs.of(job.table("one.csv", "A,B")),
                BatchInputs.of(job.table("two.csv", "A,D", "K8,2", "K7,3", "K8,4"))));
    BatchTable merged = Merges.merge("m", inputs, Merge.on("A").how(JoinKind.INNER));

    assertThatThrownBy(() -> job.run(merged))
        .rootCause()
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("two.csv", "\"K8\"");
  }

  private static List<Map<String, String>> byName(TableSchema schema, List<String> rows) {
    return rows.stream()
        .map(row -> row.split(",", -1))
        .map(
            fields ->
                IntStream.range(0, fields.length)
                    .boxed()
                    .collect(Collectors.toMap(i -> schema.column(i).name(), i -> fields[i])))
        .toList();
  }
}
