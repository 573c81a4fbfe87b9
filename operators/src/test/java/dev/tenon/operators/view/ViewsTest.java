package dev.tenon.operators.view;

import static dev.tenon.operators.view.IntRows.delete;
import static dev.tenon.operators.view.IntRows.put;
import static dev.tenon.operators.view.IntRows.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.SharedCluster;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** Whole jobs, on RocksDB. */
class ViewsTest {
  private static final LiveStep STEP = LiveStep.named("view");
  private static final TableSchema ORDERS = table("orders", "id ric", "id");
  private static final TableSchema PRICES = table("prices", "ric bid", "ric");
  private static final TableSchema TRADES = table("trades", "trade ric");
  private static final TableSchema NOTES = table("notes", "ric note");
  private static final EquiJoin LEFT = EquiJoin.on("ric").how(JoinKind.LEFT);

  private final StreamExecutionEnvironment env =
      SharedCluster.environment(
          2, Views.requiredSettings().set(StateBackendOptions.STATE_BACKEND, "rocksdb"));

  @Test
  void aViewOfAViewSendsEachRowOnceAndMatched() throws Exception {
    LiveTable orders = live(ORDERS, put(1, 7), put(2, 7), put(1, 8), put(3, 9), delete(3, null));
    LiveTable view =
        Views.join(STEP, orders, live(PRICES, put(7, 1), put(8, 2), put(7, 3)), LEFT).table();
    LiveTable fills = live(table("fills", "fill id", "fill"), put(10, 1), put(11, 2), put(12, 3));
    LiveTable deep =
        Views.join(LiveStep.named("deep"), fills, view, EquiJoin.on("id").how(JoinKind.LEFT))
            .table();

    assertThat(deep.schema().key()).containsExactly("fill");
    assertThat(run(deep))
        .containsExactlyInAnyOrder(
            "+[10, 1, 8, 2]", "+[11, 2, 7, 3]", "+[12, 3, null, null]", "loaded", "loaded")
        .endsWith("loaded");
  }

  @Test
  void aConflatedViewLoadsTheLastVersionOfEachRow() throws Exception {
    LiveTable orders = live(ORDERS, put(1, 7), put(2, 7), put(1, 8), put(3, 9), delete(3, null));
    LiveTable prices = live(PRICES, put(7, 1), put(8, 2), put(7, 3));

    assertThat(run(Views.join(STEP, orders, prices, LEFT.conflate(Duration.ofHours(1))).table()))
        .containsExactlyInAnyOrder("+[1, 8, 2]", "+[2, 7, 3]", "loaded", "loaded");
  }

  @Test
  void aLogRowGetsEveryMatchingRowOfAFile() throws Exception {
    LiveTable trades = live(TRADES, put(1, 7), put(2, 8), put(3, null));
    LiveTable notes = live(NOTES, put(7, 1), put(7, 1), put(null, 2));

    assertThat(run(Views.joinFile(STEP, trades, notes, LEFT).table()))
        .containsExactlyInAnyOrder(
            "+[1, 7, 1]", "+[1, 7, 1]", "+[2, 8, null]", "+[3, null, null]", "loaded", "loaded");
  }

  @Test
  void aViewRefusesAKeylessFileThatRepeatsItsJoinColumns() {
    LiveResult view =
        Views.joinFile(STEP, live(ORDERS, put(1, 7)), live(NOTES, put(7, 1), put(7, 2)), LEFT);

    assertThatThrownBy(() -> run(view.table()))
        .hasStackTraceContaining("notes: it has no key, and several of its rows have {\"ric\":7}");
  }

  @Test
  void currentDropsWhatAltersNothingAndHistoryMeantForOthers() throws Exception {
    Change forOthers = new Change(Change.Kind.PUT, put(7, 9).row(), 0, 0, 2);
    LiveTable prices =
        live(
            PRICES,
            delete(7, null),
            put(7, 1),
            put(7, 1),
            forOthers,
            delete(7, null),
            delete(7, null));

    assertThat(run(Views.current(STEP, prices)))
        .filteredOn(change -> !change.equals("loaded"))
        .containsExactly("+[7, 1]", "-[7, null]");
  }

  @Test
  void refusesJoinsThatCannotBeKept() {
    assertRefused(TRADES, NOTES, LEFT, "give notes a key, to join its current rows, or use asof");
    assertRefused(
        TRADES, PRICES, LEFT.how(JoinKind.FULL), "cannot make a full join of the log trades");
    assertRefused(TRADES, PRICES, LEFT.conflate(Duration.ofSeconds(1)), "cannot conflate");
    assertRefused(
        ORDERS,
        PRICES,
        LEFT.validate(EquiJoin.Cardinality.ONE_TO_ONE),
        "orders is not joined on its key");
    assertRefused(
        PRICES, PRICES, EquiJoin.on("ric", "bid").how(JoinKind.FULL), "could have the same key");
  }

  private void assertRefused(TableSchema left, TableSchema right, EquiJoin spec, String message) {
    assertThatThrownBy(() -> Views.join(STEP, live(left), live(right), spec))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(message);
  }

  private LiveTable live(TableSchema schema, Change... changes) {
    List<Change> placed = new ArrayList<>();
    for (Change change : changes) {
      placed.add(new Change(change.kind(), change.row(), 0, placed.size(), change.history()));
    }
    placed.add(Change.LOADED);
    return new LiveTable(schema.label(), schema, env.fromData(placed, Change.TYPE));
  }

  private static List<String> run(LiveTable table) throws Exception {
    return IntRows.show(table.changes().executeAndCollect(100), table.schema());
  }
}
