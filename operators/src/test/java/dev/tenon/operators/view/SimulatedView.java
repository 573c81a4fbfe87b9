package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.SlicedWork;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.view.resolve.ResolveOperator;
import dev.tenon.operators.view.resolve.ResultBlock;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributesBuilder;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedTwoInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.TwoInputStreamOperatorTestHarness;

/**
 * A view's real operators, joined by channels that deliver in a random order. Each channel keeps
 * its own order, as Flink's do.
 */
public final class SimulatedView {
  private static final int SOURCES = 2;
  private static final RecordAttributes SIGNAL =
      new RecordAttributesBuilder(List.of()).setBacklog(false).build();

  /** The stages that channels lead to, in the order in which a barrier passes them. */
  private enum To {
    ROUTE,
    MATCH,
    RESOLVE
  }

  private record Input(To to, JoinSide side, int index) {}

  private record Channel(Input input, int from) {}

  private final JoinSides sides;
  private final Random random;
  private final Map<JoinSide, Function<Change, RowUpdate>> keys = new EnumMap<>(JoinSide.class);
  private final Map<JoinSide, Stage<OneInputStreamOperatorTestHarness<RowUpdate, RowUpdate>>>
      routes = new EnumMap<>(JoinSide.class);
  private final Stage<TwoInputStreamOperatorTestHarness<RowUpdate, RowUpdate, ResultBlock>> match;
  private final Stage<OneInputStreamOperatorTestHarness<ResultBlock, Change>> resolve;
  private final Map<Channel, Queue<Object>> channels = new LinkedHashMap<>();
  private final Map<Input, Integer> signals = new HashMap<>();
  private final List<Change> sent = new ArrayList<>();
  private LiveStep step = LiveStep.named("view");
  private long checkpoint;
  private long now;

  public SimulatedView(
      TableSchema left, TableSchema right, EquiJoin spec, String keptIf, Random random) {
    this.sides = new JoinSides(JoinLayout.of("view", left, right, spec), spec, keptIf);
    this.random = random;
    long cacheBytes = random.nextBoolean() ? 1000 : 1 << 20;
    long sliceMillis = random.nextInt(4) == 0 ? SlicedWork.SLICE_MILLIS : 0;
    for (JoinSide side : JoinSide.values()) {
      keys.put(side, new UpdateKeying(sides, side).open());
      if (sides.canMove(side)) {
        routes.put(
            side,
            new Stage<>(
                (count, index) ->
                    withOutput(
                        RowUpdate.TYPE,
                        new KeyedOneInputStreamOperatorTestHarness<>(
                            new RouteOperator(side),
                            RowUpdate::rowKey,
                            EncodedKey.TYPE,
                            Stage.KEY_GROUPS,
                            count,
                            index))));
      }
    }
    match =
        new Stage<>(
            (count, index) ->
                withOutput(
                    ResultBlock.TYPE,
                    new KeyedTwoInputStreamOperatorTestHarness<>(
                        new MatchOperator(step, sides, cacheBytes, sliceMillis),
                        RowUpdate::joinKey,
                        RowUpdate::joinKey,
                        EncodedKey.TYPE,
                        Stage.KEY_GROUPS,
                        count,
                        index)));
    resolve =
        new Stage<>(
            (count, index) ->
                withOutput(
                    Change.TYPE,
                    new OneInputStreamOperatorTestHarness<>(
                        new ResolveOperator(schema(), spec.conflation()),
                        Stage.KEY_GROUPS,
                        count,
                        index)));
  }

  public static <T, H extends AbstractStreamOperatorTestHarness<T>> H withOutput(
      TypeInformation<T> type, H harness) {
    harness.setup(type.createSerializer(new SerializerConfigImpl()));
    return harness;
  }

  public TableSchema schema() {
    return new ViewKey(sides).schema();
  }

  /** Starts from the last checkpoint; what was on its way is lost. */
  public void start(int parallelism, int resend) throws Exception {
    step = new LiveStep("view", 1, resend, 0, 0);
    channels.clear();
    signals.clear();
    for (Stage<?> stage : stages()) {
      stage.start(parallelism);
    }
    passTime(0);
  }

  public void left(Change change) {
    offer(JoinSide.LEFT, change);
  }

  public void right(Change change) {
    offer(JoinSide.RIGHT, change);
  }

  private void offer(JoinSide side, Change change) {
    boolean routed = routes.containsKey(side);
    if (change.kind() == Change.Kind.LOADED) {
      IntStream.range(0, SOURCES)
          .forEach(source -> signal(routed ? To.ROUTE : To.MATCH, side, source));
      return;
    }
    RowUpdate update = keys.get(side).apply(change);
    int source = Math.floorMod(update.rowKey().hashCode(), SOURCES);
    if (routed) {
      enqueue(new Input(To.ROUTE, side, match.indexOf(update.rowKey())), source, update);
    } else {
      enqueue(new Input(To.MATCH, side, match.indexOf(update.joinKey())), source, update);
    }
  }

  /** Lets a few channels deliver a burst each, so that others fall far behind. */
  public void deliverSome() throws Exception {
    for (int turns = random.nextInt(4); turns > 0; turns--) {
      deliver(To.RESOLVE);
    }
  }

  /** Runs until nothing is on its way or waits for a timer. */
  public void settle() throws Exception {
    for (int round = 0; round < 3 + Stage.KEY_GROUPS; round++) {
      drain(To.RESOLVE);
      passTime(sides.spec().conflation().toMillis() + 10);
    }
  }

  public void drain() throws Exception {
    drain(To.RESOLVE);
  }

  public void passTime(long millis) throws Exception {
    now += millis;
    for (int i = 0; i < parallelism(); i++) {
      match.tasks().get(i).setProcessingTime(now);
      resolve.tasks().get(i).setProcessingTime(now);
    }
    collect();
  }

  public void checkpoint() throws Exception {
    checkpoint++;
    drain(To.ROUTE);
    for (Stage<?> route : routes.values()) {
      route.snapshot(checkpoint);
    }
    drain(To.MATCH);
    match.snapshot(checkpoint);
    collect();
    drain(To.RESOLVE);
    resolve.snapshot(checkpoint);
    collect();
    for (Stage<?> route : routes.values()) {
      for (AbstractStreamOperatorTestHarness<?> task : route.tasks()) {
        task.notifyOfCompletedCheckpoint(checkpoint);
      }
    }
  }

  /** The changes sent since the last call. */
  public List<Change> take() {
    List<Change> taken = List.copyOf(sent);
    sent.clear();
    return taken;
  }

  public int stateSize() {
    return stages().stream().mapToInt(Stage::stateSize).sum();
  }

  public void close() throws Exception {
    for (Stage<?> stage : stages()) {
      stage.close();
    }
  }

  private List<Stage<?>> stages() {
    List<Stage<?>> stages = new ArrayList<>(routes.values());
    stages.addAll(List.of(match, resolve));
    return stages;
  }

  private int parallelism() {
    return match.tasks().size();
  }

  private void drain(To upTo) throws Exception {
    boolean more = true;
    while (more) {
      more = deliver(upTo);
    }
  }

  private boolean deliver(To upTo) throws Exception {
    List<Channel> ready =
        channels.keySet().stream()
            .filter(c -> c.input.to.compareTo(upTo) <= 0 && !channels.get(c).isEmpty())
            .toList();
    if (ready.isEmpty()) {
      return false;
    }
    Channel channel = ready.get(random.nextInt(ready.size()));
    Queue<Object> queue = channels.get(channel);
    for (int burst = 1 + random.nextInt(queue.size()); burst > 0; burst--) {
      receive(channel.input, queue.remove());
    }
    collect();
    return true;
  }

  private void receive(Input input, Object element) throws Exception {
    if (element instanceof ResultBlock block) {
      resolve.tasks().get(input.index).processElement(block, 0);
    } else if (element instanceof RowUpdate update) {
      if (input.to == To.ROUTE) {
        routes.get(input.side).tasks().get(input.index).processElement(update, 0);
      } else if (input.side == JoinSide.LEFT) {
        match.tasks().get(input.index).processElement1(update, 0);
      } else {
        match.tasks().get(input.index).processElement2(update, 0);
      }
    } else if (signals.merge(input, 1, Integer::sum) == senders(input)) {
      if (input.to != To.MATCH) {
        (input.to == To.ROUTE ? routes.get(input.side) : resolve)
            .tasks()
            .get(input.index)
            .getOperator()
            .processRecordAttributes(SIGNAL);
      } else if (input.side == JoinSide.LEFT) {
        match.tasks().get(input.index).getOperator().processRecordAttributes1(SIGNAL);
      } else {
        match.tasks().get(input.index).getOperator().processRecordAttributes2(SIGNAL);
      }
    }
  }

  private int senders(Input input) {
    return input.to == To.ROUTE || (input.to == To.MATCH && !routes.containsKey(input.side))
        ? SOURCES
        : parallelism();
  }

  private void collect() {
    for (int from = 0; from < parallelism(); from++) {
      for (JoinSide side : routes.keySet()) {
        for (Object element : output(routes.get(side), from)) {
          if (element instanceof RowUpdate update) {
            enqueue(new Input(To.MATCH, side, match.indexOf(update.joinKey())), from, update);
          } else {
            signal(To.MATCH, side, from);
          }
        }
      }
      for (Object element : output(match, from)) {
        if (element instanceof ResultBlock block) {
          enqueue(new Input(To.RESOLVE, JoinSide.LEFT, block.target()), from, block);
        } else {
          signal(To.RESOLVE, JoinSide.LEFT, from);
        }
      }
      output(resolve, from).forEach(change -> sent.add((Change) change));
    }
  }

  private static List<Object> output(Stage<?> stage, int index) {
    List<Object> elements = new ArrayList<>();
    Queue<Object> output = stage.tasks().get(index).getOutput();
    for (Object element = output.poll(); element != null; element = output.poll()) {
      elements.add(element instanceof StreamRecord<?> record ? record.getValue() : element);
    }
    return elements;
  }

  private void signal(To to, JoinSide side, int from) {
    IntStream.range(0, parallelism())
        .forEach(index -> enqueue(new Input(to, side, index), from, SIGNAL));
  }

  private void enqueue(Input input, int from, Object element) {
    channels.computeIfAbsent(new Channel(input, from), channel -> new ArrayDeque<>()).add(element);
  }
}
