package dev.tenon.operators.equi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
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
    List<String> expected = NaiveJoin.of(left, right, spec).rows();
    assertThat(join(left, right, spec, new Strategy(Side.LEFT, false, false, false)))
        .isEqualTo(expected);
    assertThat(join(left, right, spec, new Strategy(Side.RIGHT, false, false, false)))
        .isEqualTo(expected);
    // Here the right rows that stand alone leave as votes.
    assertThat(join(left, right, spec, new Strategy(Side.RIGHT, true, true, true)))
        .isEqualTo(expected.stream().filter(row -> !row.contains(",,")).toList());
  }

  private static List<String> join(
      List<String> left, List<String> right, EquiJoin spec, Strategy strategy) throws Exception {
    JoinLayout layout =
        JoinLayout.of(
            "j", BatchJob.schema("l", "k,a", left), BatchJob.schema("r", "k,b", right), spec);
    Side held = strategy.held();
    List<KeyedBlock> streamed = keyed(held.of(layout.right(), layout.left()), held.of(right, left));
    var harness =
        new TwoInputStreamOperatorTestHarness<>(
            new HashJoinOperator("j", layout, spec.how(), strategy));
    try (harness) {
      harness
          .getStreamConfig()
          .setManagedMemoryFractionOperatorOfUseCase(
              ManagedMemoryUseCase.OPERATOR, SHARE_OF_MEMORY);
      harness.setup(new RowBlock.Serializer());
      harness.open();
      harness.processElement2(new StreamRecord<>(streamed.remove(0)));
      for (KeyedBlock block : keyed(held.of(layout.left(), layout.right()), held.of(left, right))) {
        harness.processElement1(new StreamRecord<>(block));
      }
      harness.endInput1();
      for (KeyedBlock block : streamed) {
        harness.processElement2(new StreamRecord<>(block));
      }
      harness.endInput2();
      assertThat(harness.getEnvironment().getMemoryManager().verifyEmpty()).isTrue();
      return BatchJob.lines(layout.schema(), harness.extractOutputValues(), strategy.keepsOrder());
    }
  }

  private static List<KeyedBlock> keyed(TableSchema schema, List<String> rows) {
    KeyEncoder encoder = KeyEncoder.of(schema, new int[] {0});
    List<KeyedBlock> blocks = new ArrayList<>();
    for (RowBlock block : BatchJob.blocks(schema, rows, 100)) {
      KeyedBlock.Builder builder = new KeyedBlock.Builder();
      for (RowBlock.Cursor cursor = block.cursor(2); cursor.next(); ) {
        KeyBuffer key = new KeyBuffer();
        KeyBuffer position = new KeyBuffer();
        if (!encoder.encode(cursor.row(), key)) {
          key.clear();
        }
        cursor.appendPosition(position);
        builder.add(key, position, cursor.row());
      }
      blocks.add(builder.take(0));
    }
    Collections.shuffle(blocks, new Random(rows.size()));
    return blocks;
  }
}
