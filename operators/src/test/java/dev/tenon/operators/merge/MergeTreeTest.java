package dev.tenon.operators.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.JoinKind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MergeTreeTest {
  private static final List<BatchInputs.Input> INPUTS =
      List.of(input("a", 1000), input("b", 30), input("c", 20), input("d", 40), input("e", 45));

  @Test
  void joinsTheTwoSmallestAgainAndAgain() {
    assertThat(MergeTree.smallestFirst(INPUTS, JoinKind.FULL).draw())
        .containsExactly(
            "full join (up to 1,135 rows)",
            "+- full join (up to 135 rows)",
            "|  +- full join (up to 50 rows)",
            "|  |  +- c (about 20 rows)",
            "|  |  `- b (about 30 rows)",
            "|  `- full join (up to 85 rows)",
            "|     +- d (about 40 rows)",
            "|     `- e (about 45 rows)",
            "`- a (about 1,000 rows)");
  }

  @Test
  void anInnerJoinIsNoLargerThanItsSmallerSide() {
    assertThat(MergeTree.smallestFirst(INPUTS.subList(0, 3), JoinKind.INNER).draw())
        .containsExactly(
            "inner join (up to 20 rows)",
            "+- inner join (up to 20 rows)",
            "|  +- c (about 20 rows)",
            "|  `- b (about 30 rows)",
            "`- a (about 1,000 rows)");
  }

  @Test
  void drawsADeepTreeInShortLines() {
    List<BatchInputs.Input> many =
        IntStream.range(0, Limits.INPUTS).mapToObj(i -> input("t" + i, i)).toList();

    assertThat(MergeTree.smallestFirst(many, JoinKind.INNER).draw())
        .hasSize(2 * Limits.INPUTS - 1)
        .allMatch(line -> line.length() <= 120);
  }

  private static BatchInputs.Input input(String name, long rows) {
    return new BatchInputs.Input(
        name, TableSchema.of(name, List.of(Column.unread("k"))), new BatchTable.Size(rows, rows));
  }
}
