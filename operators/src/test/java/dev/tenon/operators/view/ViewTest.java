package dev.tenon.operators.view;

import static dev.tenon.operators.view.IntRows.delete;
import static dev.tenon.operators.view.IntRows.put;
import static dev.tenon.operators.view.IntRows.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ViewTest {
  private static final TableSchema ORDERS = table("orders", "id ric quantity", "id");
  private static final TableSchema PRICES = table("prices", "ric bid", "ric");
  private static final EquiJoin LEFT = EquiJoin.on("ric").how(JoinKind.LEFT);

  private SimulatedView view;

  @AfterEach
  void close() throws Exception {
    view.close();
  }

  @Test
  void aRowThatMovesAsTheLoadEndsIsSentBeforeLoadedAndNeverDeleted() throws Exception {
    Random random = new Random(1);
    for (int run = 0; run < 15; run++) {
      if (view != null) {
        view.close();
      }
      view = new SimulatedView(ORDERS, PRICES, LEFT, null, random);
      view.start(3, 1);
      IntStream.range(0, 4).forEach(id -> view.left(put(id, id, 0)));
      view.left(Change.LOADED);
      view.right(Change.LOADED);
      for (int i = 0; i < 60; i++) {
        view.left(put(i % 4, random.nextInt(6), i));
        view.deliverSome();
      }
      List<String> sent = sent();
      assertThat(sent).noneMatch(change -> change.startsWith("-"));
      assertThat(sent.subList(0, sent.lastIndexOf("loaded")))
          .map(change -> change.substring(0, 3))
          .contains("+[0", "+[1", "+[2", "+[3");
    }
  }

  @Test
  void aRowKeepsItsKeyWhenItsPartnerSharesItsOwn() throws Exception {
    load(EquiJoin.on("ric").how(JoinKind.FULL), 2);
    assertThat(view.schema().key()).containsExactly("id", "ric");
    view.left(put(1, 7, 500));
    assertThat(sent()).containsExactly("+[1, 7, 500, null]");
    view.right(put(7, 100));
    assertThat(sent()).containsExactly("+[1, 7, 500, 100]");
    view.left(delete(1, null, null));
    assertThat(sent()).containsExactlyInAnyOrder("-[1, 7, null, null]", "+[null, 7, null, 100]");
  }

  @Test
  void aPartnerOfNullsAltersNoRow() throws Exception {
    load(LEFT, 1);
    view.left(put(1, 7, 500));
    assertThat(sent()).containsExactly("+[1, 7, 500, null]");
    view.right(put(7, null));
    view.right(delete(7, null));
    assertThat(sent()).isEmpty();
  }

  @Test
  void aRestoredViewWaitsForNothingAndRepeatsNothing() throws Exception {
    load(LEFT, 2);
    view.left(put(1, 7, 500));
    view.checkpoint();
    view.take();
    view.start(3, 1);
    view.right(put(7, 100));
    assertThat(sent()).containsExactly("+[1, 7, 500, 100]");
  }

  @Test
  void historyGoesOutOnceAndBeforeLoaded() throws Exception {
    load(LEFT, 2);
    view.left(put(1, 7, 500));
    view.checkpoint();
    view.take();
    for (List<String> expected :
        List.of(List.of("+[1, 7, 500, null]@2", "loaded"), List.of("loaded"))) {
      view.start(1, 2);
      view.left(Change.LOADED);
      view.right(Change.LOADED);
      assertThat(sent()).isEqualTo(expected);
      view.checkpoint();
    }
  }

  @Test
  void queuedTicksOfACrowdedKeyFanOutOnce() throws Exception {
    int orders = 3000;
    load(LEFT, 2);
    IntStream.range(0, orders).forEach(id -> view.left(put(id, 7, 1)));
    view.checkpoint();
    view.take();
    view.start(3, 1);

    IntStream.rangeClosed(1, 100).forEach(bid -> view.right(put(7, bid)));
    view.checkpoint();
    assertThat(sent())
        .hasSize(orders)
        .doesNotHaveDuplicates()
        .allMatch(row -> row.endsWith(", 100]"));

    IntStream.range(1, orders).forEach(id -> view.left(delete(id, null, null)));
    assertThat(sent()).hasSize(orders - 1);
    view.right(delete(7, null));
    assertThat(sent()).containsExactly("+[0, 7, 1, null]");
    view.left(delete(0, null, null));
    view.checkpoint();
    assertThat(view.stateSize()).isZero();
  }

  @Test
  void conflationSendsOneUpdatePerIntervalWhateverChangesAndAlwaysTheLast() throws Exception {
    load(LEFT.conflate(Duration.ofSeconds(5)), 2);
    view.left(put(1, 7, 500));
    view.checkpoint();
    assertThat(shown()).containsExactly("+[1, 7, 500, null]");

    for (int second = 1; second <= 4; second++) {
      view.passTime(1000);
      view.right(put(second, 100 + second));
      view.left(put(1, second, 500));
      view.checkpoint();
    }
    assertThat(shown()).isEmpty();
    view.passTime(1000);
    assertThat(shown()).containsExactly("+[1, 4, 500, 104]");

    view.right(put(4, 200));
    view.checkpoint();
    assertThat(shown()).isEmpty();
    view.start(3, 1);
    view.checkpoint();
    assertThat(shown()).containsExactly("+[1, 4, 500, 200]");
  }

  private void load(EquiJoin spec, int parallelism) throws Exception {
    view = new SimulatedView(ORDERS, PRICES, spec, null, new Random(1));
    view.start(parallelism, 1);
    view.left(Change.LOADED);
    view.right(Change.LOADED);
    assertThat(sent()).isEqualTo(Collections.nCopies(parallelism, "loaded"));
  }

  private List<String> sent() throws Exception {
    view.settle();
    return shown();
  }

  private List<String> shown() {
    return IntRows.show(view.take(), view.schema());
  }
}
