package dev.tenon.operators.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinSide;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Views of random shapes against a recomputed join, under random interleavings and restores. */
class ViewPropertyTest {
  private final Map<List<Integer>, List<Integer>> seen = new HashMap<>();
  private final Map<List<Integer>, List<Integer>> history = new HashMap<>();
  private final Map<List<Object>, Integer> newestVersions = new HashMap<>();
  private Random random;
  private NaiveJoin model;
  private SimulatedView view;
  private TableSchema schema;
  private int generation = 1;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 48));
  }

  @AfterEach
  void close() throws Exception {
    view.close();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void equalsTheRecomputedJoin(int seed) throws Exception {
    random = new Random(new SplittableRandom(seed).nextLong());
    model = new NaiveJoin(seed, random);
    view = new SimulatedView(model.left, model.right, model.spec, null, random);
    schema = view.schema();
    view.start(2 + random.nextInt(2), generation);

    loadWithARestore();
    for (int round = 0; round < 12; round++) {
      race(40);
      if (round % 6 == 1) {
        restore();
      } else if (round % 4 == 0) {
        view.checkpoint();
      }
      assertSettled();
      for (int i = 0; i < 4; i++) {
        oneChangeGivesOneRecordPerAlteredRow();
      }
    }
    deletingAllFreesAll();
  }

  private void loadWithARestore() throws Exception {
    race(20);
    view.left(Change.LOADED);
    view.checkpoint();
    view.start(1 + random.nextInt(3), generation);
    view.right(Change.LOADED);
    race(20);
    view.drain();
    assertThat(view.take()).as("sent while loading").isEmpty();
    assertThat(seen).as("sent while loading").isEmpty();
    view.left(Change.LOADED);
    restoreHalfway();
    view.left(Change.LOADED);
    view.right(Change.LOADED);
  }

  /** While only some key groups have sent their rows. */
  private void restoreHalfway() throws Exception {
    race(random.nextInt(12));
    view.checkpoint();
    read();
    view.start(1 + random.nextInt(3), generation);
  }

  private void race(int changes) throws Exception {
    for (int i = 0; i < changes; i++) {
      change();
      if (random.nextInt(3) == 0) {
        view.deliverSome();
        view.passTime(random.nextInt(40));
        read();
      }
    }
  }

  private void restore() throws Exception {
    view.checkpoint();
    read();
    boolean resend = random.nextBoolean();
    List<List<Integer>> stored = model.rows();
    history.clear();
    view.start(1 + random.nextInt(3), resend ? ++generation : generation);
    restoreHalfway();
    race(20);
    view.left(Change.LOADED);
    view.right(Change.LOADED);
    assertSettled();
    assertThat(history.values())
        .as("history of %s", model)
        .containsExactlyInAnyOrderElementsOf(resend ? stored : List.of());
  }

  private void oneChangeGivesOneRecordPerAlteredRow() throws Exception {
    Map<List<Integer>, List<Integer>> before = new HashMap<>(seen);
    change();
    view.settle();
    int records = read();
    assertSettled();
    long altered =
        Stream.concat(before.keySet().stream(), seen.keySet().stream())
            .distinct()
            .filter(key -> !Objects.equals(before.get(key), seen.get(key)))
            .count();
    assertThat(records).as("records of %s", model).isEqualTo(altered);
  }

  private void deletingAllFreesAll() throws Exception {
    model.deleteAll(JoinSide.LEFT).forEach(view::left);
    model.deleteAll(JoinSide.RIGHT).forEach(view::right);
    assertSettled();
    view.checkpoint();
    assertThat(view.stateSize()).isZero();
  }

  private void change() {
    if (random.nextBoolean()) {
      view.left(model.change(JoinSide.LEFT));
    } else {
      view.right(model.change(JoinSide.RIGHT));
    }
  }

  private void assertSettled() throws Exception {
    view.settle();
    read();
    assertThat(seen.values())
        .as("rows of %s", model)
        .containsExactlyInAnyOrderElementsOf(model.rows());
  }

  private int read() {
    List<Change> changes =
        view.take().stream().filter(change -> change.kind() != Change.Kind.LOADED).toList();
    for (Change change : changes) {
      List<Integer> row = IntRows.values(change, schema);
      List<Integer> key = IntRows.key(row, schema);
      if (change.kind() == Change.Kind.DELETE) {
        assertThat(seen.remove(key)).as("deleted row %s of %s", key, model).isNotNull();
      } else {
        assertNotOlder(key, row);
        assertThat(change.history()).isIn(0, generation);
        (change.history() == 0 ? seen : history).put(key, row);
      }
    }
    return changes.size();
  }

  /** An input row's version never goes back within a result row. */
  private void assertNotOlder(List<Integer> key, List<Integer> row) {
    for (TableSchema input : List.of(model.left, model.right)) {
      OptionalInt column = schema.find(input.column(3).name());
      if (column.isPresent() && row.get(column.getAsInt()) != null) {
        int version = row.get(column.getAsInt());
        List<Integer> inputKey =
            input.key().stream().map(name -> row.get(schema.find(name).orElseThrow())).toList();
        int newest =
            newestVersions.merge(List.of(key, input.label(), inputKey), version, Math::max);
        assertThat(version).as("version in %s of %s", row, model).isEqualTo(newest);
      }
    }
  }
}
