package dev.tenon.operators.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class HeapBudgetTest {
  private final HeapBudget budget = new HeapBudget(100);

  @Test
  void smallBuffersGetWhatTheyAskForAndLargeOnesDivideTheRest() {
    HeapBudget.Share caches = budget.open(10, 2);
    HeapBudget.Share queue = budget.open(Long.MAX_VALUE, 1);
    assertThat(queue.bytes()).isEqualTo(80);

    HeapBudget.Share other = budget.open(Long.MAX_VALUE, 1);
    assertThat(List.of(caches.bytes(), queue.bytes(), other.bytes()))
        .containsExactly(10L, 40L, 40L);

    other.close();
    other.close();
    assertThat(queue.bytes()).isEqualTo(80);
  }

  @Test
  void manyCachesTogetherStayWithinTheBudget() {
    HeapBudget.Share first = budget.open(10, 2);
    HeapBudget.Share many = budget.open(10, 48);
    assertThat(List.of(first.bytes(), many.bytes())).containsOnly(2L);

    many.close();
    assertThat(first.bytes()).isEqualTo(10);
  }
}
