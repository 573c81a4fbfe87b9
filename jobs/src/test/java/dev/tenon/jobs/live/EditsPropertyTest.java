package dev.tenon.jobs.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.recovery.StartOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random edits between restarts, with random changes and kills, against a model. Changes touch only
 * the busy orders and prices, so every record of a quiet order must come from an edit.
 */
class EditsPropertyTest {
  private static final int ORDERS = 60;
  private static final int RICS = 8;
  private static final List<String> OUTPUTS = List.of("orders-out", "view", "blotter");

  private record Order(int ric, int size) {}

  private final Map<Integer, Order> orders = new HashMap<>();
  private final Map<Integer, Integer> prices = new HashMap<>();
  private final Map<Integer, Integer> lots = new TreeMap<>();
  private Random random;
  private Desk desk;
  private int leastSize;
  private int mostBid = 10;
  private boolean inner;
  private boolean showsSize;
  private boolean atLeastOnce;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void outputsEqualAFreshRunAndUnchangedRowsGetNoRecord(int seed, @TempDir Path folder)
      throws Exception {
    random = new Random(new SplittableRandom(seed).nextLong());
    atLeastOnce = seed % 2 == 1;
    try (Desk own = new Desk(folder)) {
      desk = own;
      desk.create(2, "orders", "prices", "view");
      IntStream.range(0, RICS).forEach(this::changePrice);
      IntStream.range(0, ORDERS).forEach(this::changeOrder);
      IntStream.range(0, RICS).forEach(ric -> lots.put(ric, 1));
      define(folder);
      desk.start();
      awaitModel();
      for (int day = 0; day < 3; day++) {
        editUntilSettled(folder);
      }
      assertThat(desk.values("rejects")).isEmpty();
    }
  }

  private void editUntilSettled(Path folder) throws Exception {
    Map<String, List<String>> before = new HashMap<>();
    OUTPUTS.forEach(output -> before.put(output, desk.records(output)));
    List<Map<String, Map<Integer, String>>> models = new ArrayList<>(List.of(model()));
    desk.checkpoint();
    desk.checkpoint();
    for (int starts = 1 + random.nextInt(3); starts > 0; starts--) {
      if (models.size() == 1 && random.nextBoolean()) {
        desk.stop();
      } else {
        desk.crash();
      }
      for (int edits = models.size() == 1 ? 2 : random.nextInt(2); edits > 0; edits--) {
        edit();
      }
      change();
      define(folder);
      models.add(model());
      desk.start(1 + random.nextInt(3), StartOptions.RESUME);
      change();
      for (int checkpoints = random.nextInt(3); checkpoints > 0; checkpoints--) {
        desk.checkpoint();
      }
    }
    awaitModel();
    for (String output : OUTPUTS) {
      List<String> added = desk.records(output);
      before.get(output).forEach(added::remove);
      for (String record : added) {
        int id = id(record);
        Set<String> given = new HashSet<>();
        models.forEach(model -> given.add(model.get(output).getOrDefault(id, "")));
        if (!isBusy(id)) {
          assertThat(given)
              .as("what the definitions give for %s in %s", record, output)
              .hasSizeGreaterThan(1)
              .contains(record.substring(record.indexOf('|') + 1));
        }
      }
    }
  }

  private void edit() {
    switch (random.nextInt(6)) {
      case 0 -> leastSize = random.nextInt(6);
      case 1 -> mostBid = 4 + random.nextInt(7);
      case 2 -> inner = !inner;
      case 3 -> showsSize = !showsSize;
      case 4 -> atLeastOnce ^= random.nextInt(3) == 0;
      default ->
          lots.compute(
              1 + random.nextInt(RICS - 1), (ric, lot) -> lot == null ? (Integer) 2 : null);
    }
  }

  private void define(Path folder) throws Exception {
    Files.writeString(
        folder.resolve("lots.csv"),
        lots.entrySet().stream()
            .map(lot -> lot.getKey() + "," + lot.getValue() + "\n")
            .collect(Collectors.joining("", "ric,lot\n", "")));
    desk.define(
        """
        delivery: %s
        tables:
          orders: {kafka: "${N}.orders", columns: {id: INT, ric: INT, size: INT}, key: id, where: size >= %d}
          prices: {kafka: "${N}.prices", columns: {ric: INT, bid: INT}, key: ric}
          lots: {file: lots.csv, key: ric, refresh: 1h}
          view: {join: {left: orders, right: prices, on: ric, how: %s}, where: "COALESCE(bid, 0) <= %d"}
          blotter: {join: {left: view, right: lots, on: ric, how: left}, select: [id, bid, lot%s]}
        outputs:
          orders: {kafka: "${N}.orders-out"}
          view: {kafka: "${N}.view"}
          blotter: {kafka: "${N}.blotter"}
        """
            .formatted(
                atLeastOnce ? "at-least-once" : "exactly-once",
                leastSize,
                inner ? "inner" : "left",
                mostBid,
                showsSize ? ", size" : ""));
  }

  /** The rows of each output, by order. */
  private Map<String, Map<Integer, String>> model() {
    Map<String, Map<Integer, String>> rows = new HashMap<>();
    OUTPUTS.forEach(output -> rows.put(output, new HashMap<>()));
    orders.forEach(
        (id, order) -> {
          if (order.size < leastSize) {
            return;
          }
          String own = "{'id':%d,'ric':%d,'size':%d".formatted(id, order.ric, order.size);
          rows.get("orders-out").put(id, own + "}");
          Integer bid = prices.get(order.ric);
          if (bid == null ? !inner : bid <= mostBid) {
            rows.get("view").put(id, own + ",'bid':" + bid + "}");
            rows.get("blotter")
                .put(
                    id,
                    "{'id':%d,'bid':%s,'lot':%s%s}"
                        .formatted(
                            id,
                            bid,
                            lots.get(order.ric),
                            showsSize ? ",'size':" + order.size : ""));
          }
        });
    return rows;
  }

  private void awaitModel() {
    model().forEach((output, rows) -> desk.awaitRows(output, rows.values().toArray(String[]::new)));
  }

  private void change() {
    for (int i = 0; i < 4; i++) {
      changeOrder(2 * random.nextInt(ORDERS / 2));
      changePrice(2 * random.nextInt(RICS / 2));
    }
  }

  private static boolean isBusy(int orderOrRic) {
    return orderOrRic % 2 == 0;
  }

  private void changeOrder(int id) {
    int ric = random.nextInt(RICS) | (isBusy(id) ? 0 : 1);
    Order order = random.nextInt(6) == 0 ? null : new Order(ric, random.nextInt(10));
    orders.compute(id, (key, old) -> order);
    desk.send(
        "orders",
        id
            + "|"
            + (order == null ? "" : "{'id':%d,'ric':%d,'size':%d}".formatted(id, ric, order.size)));
  }

  private void changePrice(int ric) {
    Integer bid = random.nextInt(4) == 0 ? null : random.nextInt(10);
    prices.compute(ric, (key, old) -> bid);
    desk.send("prices", ric + "|" + (bid == null ? "" : "{'ric':%d,'bid':%d}".formatted(ric, bid)));
  }

  private static int id(String record) {
    return Integer.parseInt(record.substring("{'id':".length(), record.indexOf('}')));
  }
}
