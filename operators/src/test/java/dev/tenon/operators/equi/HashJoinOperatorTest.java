package dev.tenon.operators.equi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.ShuffledBatch;
import dev.tenon.operators.batch.spill.TwoPhaseOperator;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.TwoInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Joins in about 30 kB of memory, which the held side exceeds many times. */
class HashJoinOperatorTest {
  private static final double SHARE_OF_MEMORY = 0.01;

  @ParameterizedTest
  @EnumSource
  void splitsAHeldSideThatDoesNotFit(JoinKind how) throws Exception {
    Random random = new Random(how.ordinal());
    List<String> left = NaiveJoin.randomRows(random, 2000, 2500, "l".repeat(1200));
    List<String> right = NaiveJoin.randomRows(random, 2000, 2500, "r".repeat(1200));

    checkEveryStrategy(left, right, how);
  }

  @ParameterizedTest
  @EnumSource
  void joinsKeysWhoseRowsAloneDoNotFit(JoinKind how) throws Exception {
    Random random = new Random(how.ordinal());
    List<String> left = new ArrayList<>(NaiveJoin.randomRows(random, 600, 900, "l"));
    List<String> right = new ArrayList<>(NaiveJoin.randomRows(random, 600, 900, "r"));
    for (int i = 0; i < 3000; i++) {
      left.add(random.nextInt(left.size()), (i < 2 ? "hot right" : "hot left") + ",L" + i);
      right.add(random.nextInt(right.size()), (i < 2 ? "hot left" : "hot right") + ",R" + i);
    }

    checkEveryStrategy(left, right, how);
  }

  @Test
  void joinsRowsThatAreEachLargerThanTheMemory() throws Exception {
    String wide = "w".repeat(100_000);

    checkEveryStrategy(
        List.of("a,1" + wide, "b,2" + wide, "a,3" + wide),
        List.of("c,4" + wide, "a,5" + wide, "a,6" + wide),
        JoinKind.FULL);
  }

  private static void checkEveryStrategy(List<String> left, List<String> right, JoinKind how)
      throws Exception {
    EquiJoin spec = EquiJoin.on("k").how(how);
    NaiveJoin naive = NaiveJoin.of(left, right, spec);
    List<String> expected = naive.rows();
    BoundJoin join =
        BoundJoin.of(
            "j", BatchJob.schema("l", "k,a", left), BatchJob.schema("r", "k,b", right), spec);
    List<KeyedBatch> keyedLeft = keyed(join.left(), left);
    List<KeyedBatch> keyedRight = keyed(join.right(), right);
    TableSchema schema = join.layout().schema();
    assertThat(
            BatchJob.lines(
                schema,
                run(
                        new HashJoinOperator(join, JoinSide.LEFT),
                        shuffled(keyedLeft),
                        shuffled(keyedRight))
                    .blocks,
                false))
        .isEqualTo(expected);
    assertThat(
            BatchJob.lines(
                schema,
                run(
                        new HashJoinOperator(join, JoinSide.RIGHT),
                        shuffled(keyedRight),
                        shuffled(keyedLeft))
                    .blocks,
                false))
        .isEqualTo(expected);
    // Here the right rows that stand alone are left to a later step.
    List<Block> leftBlocks = BatchJob.blocks(join.layout().left(), left, 100);
    Collections.shuffle(leftBlocks, new Random(1));
    Sent broadcast =
        run(
            new BroadcastJoinOperator(join, new JoinStrategy(JoinSide.RIGHT, true, true)),
            keyedRight,
            leftBlocks);
    assertThat(BatchJob.lines(schema, broadcast.blocks, true))
        .isEqualTo(expected.stream().filter(row -> !row.contains(",,")).toList());
    // The flags come in the order of their blocks.
    Set<String> leftKeys =
        left.stream().map(NaiveJoin::key).filter(key -> !key.isEmpty()).collect(Collectors.toSet());
    assertThat(
            IntStream.range(0, right.size())
                .filter(row -> broadcast.flags.get(row / 100).rows().get(row % 100)))
        .hasSize((int) naive.unmatchedRight())
        .noneMatch(row -> leftKeys.contains(NaiveJoin.key(right.get(row))));
  }

  private record Sent(List<Block> blocks, List<UnmatchedFlags> flags) {}

  private static <F, S> Sent run(TwoPhaseOperator<F, S, Block> join, List<F> held, List<S> streamed)
      throws Exception {
    var harness = new TwoInputStreamOperatorTestHarness<>(join);
    try (harness) {
      harness
          .getStreamConfig()
          .setManagedMemoryFractionOperatorOfUseCase(
              ManagedMemoryUseCase.OPERATOR, SHARE_OF_MEMORY);
      harness.setup(new Block.Serializer());
      harness.open();
      harness.processElement2(new StreamRecord<>(streamed.get(0)));
      for (F block : held) {
        harness.processElement1(new StreamRecord<>(block));
      }
      harness.endInput1();
      for (S block : streamed.subList(1, streamed.size())) {
        harness.processElement2(new StreamRecord<>(block));
      }
      harness.endInput2();
      assertThat(harness.getEnvironment().getMemoryManager().verifyEmpty()).isTrue();
      var flags = harness.getSideOutput(UnmatchedFlags.TAG);
      return new Sent(
          harness.extractOutputValues(),
          flags == null ? List.of() : flags.stream().map(StreamRecord::getValue).toList());
    }
  }

  private static List<KeyedBatch> keyed(JoinInput input, List<String> rows) {
    List<KeyedBatch> batches = new ArrayList<>();
    for (Block block : BatchJob.blocks(input.keys().table(), rows, 100)) {
      batches.add(input.keyed(block).withRows(block.columns().select(input.shown())));
    }
    Collections.shuffle(batches, new Random(rows.size()));
    return batches;
  }

  private static List<ShuffledBatch> shuffled(List<KeyedBatch> batches) {
    return batches.stream().map(batch -> new ShuffledBatch(0, 0, batch.encode())).toList();
  }
}
