package dev.tenon.operators.view;

import static dev.tenon.operators.view.IntRows.delete;
import static dev.tenon.operators.view.IntRows.put;
import static dev.tenon.operators.view.IntRows.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConflatingInputTest {
  private static final TableSchema ORDERS = table("orders", "id ric", "id");

  private OneInputStreamOperatorTestHarness<Change, RowUpdate> harness;

  @BeforeEach
  void open() throws Exception {
    EquiJoin spec = EquiJoin.on("ric").conflate(Duration.ofMillis(50));
    JoinSides sides = JoinSides.of("view", ORDERS, table("prices", "ric bid", "ric"), spec);
    harness =
        SimulatedView.withOutput(
            RowUpdate.TYPE,
            new OneInputStreamOperatorTestHarness<>(
                new ConflatingInput(
                    LiveStep.named("view"), "orders", new UpdateKeying(sides, JoinSide.LEFT))));
    harness.open();
    harness.setProcessingTime(0);
  }

  @AfterEach
  void close() throws Exception {
    harness.close();
  }

  @Test
  void onlyTheNewestUpdateOfEachRowGoesOnAfterATenthOfTheInterval() throws Exception {
    send(put(1, 7), put(2, 7), put(1, 8), delete(2, null), delete(3, null), put(3, 9));
    harness.setProcessingTime(4);
    assertThat(taken()).isEmpty();

    harness.setProcessingTime(5);
    assertThat(taken()).containsExactly("[1, 8]", "gone", "[3, 9]");

    send(put(1, 9));
    harness.setProcessingTime(10);
    assertThat(taken()).containsExactly("[1, 9]");
  }

  @Test
  void nothingIsHeldPastTheLoadOrABarrierOrTheEndOfInput() throws Exception {
    send(put(1, 7), Change.LOADED);
    assertThat(taken()).containsExactly("[1, 7]", "loaded");

    send(put(1, 8));
    harness.prepareSnapshotPreBarrier(1);
    assertThat(taken()).containsExactly("[1, 8]");

    send(put(1, 9));
    harness.getOperator().finish();
    assertThat(taken()).containsExactly("[1, 9]");
  }

  @Test
  void updatesGoOnEarlyWhenTheyFillItsMemory() throws Exception {
    for (int id = 0; id < 20_000; id++) {
      send(put(id, 7));
    }

    assertThat(taken()).startsWith("[0, 7]", "[1, 7]");
  }

  private void send(Change... changes) throws Exception {
    for (Change change : changes) {
      harness.processElement(change, 0);
    }
  }

  private List<String> taken() {
    List<String> taken = new ArrayList<>();
    for (Object element : harness.getOutput()) {
      if (element instanceof StreamRecord<?> record
          && record.getValue() instanceof RowUpdate update) {
        taken.add(
            update.row() == null
                ? "gone"
                : IntRows.values(Change.put(update.row()), ORDERS).toString());
      } else {
        taken.add("loaded");
      }
    }
    harness.getOutput().clear();
    return taken;
  }
}
