package dev.tenon.operators.merge;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.FieldCopier;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.ColumnPlacement;
import dev.tenon.schemas.layout.MergeLayout;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.Merge;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** A merge of changing tables, as a balanced tree of views on their common key. */
final class LiveMerge {
  private final LiveStep step;
  private final EquiJoin join;
  private final List<DataStream<Reject>> rejects = new ArrayList<>();

  private LiveMerge(LiveStep step, EquiJoin join) {
    this.step = step;
    this.join = join;
  }

  static LiveResult of(LiveStep step, List<LiveTable> inputs, Merge spec) {
    String name = step.name();
    MergeLayout layout =
        MergeLayout.of(
            name,
            inputs.stream().map(LiveTable::name).toList(),
            inputs.stream().map(LiveTable::schema).toList(),
            spec);
    if (inputs.size() < 2) {
      throw new UserException("a merge of streams needs at least two inputs");
    }
    List<String> key = layout.schema().names().subList(0, spec.key().size());
    List<LiveTable> arranged =
        IntStream.range(0, inputs.size())
            .mapToObj(i -> arrange(inputs.get(i), i, layout, key))
            .toList();
    LiveMerge merge = new LiveMerge(step, EquiJoin.on(key, key).how(spec.how()));
    LiveTable merged = merge.tree(arranged, 0, arranged.size(), step.resend());
    // No input's key is ever null, so neither is that of a full join of them.
    List<Column> columns = new ArrayList<>(layout.schema().columns());
    boolean neverNull =
        arranged.stream()
            .allMatch(
                input ->
                    input.schema().columns().subList(0, key.size()).stream()
                        .noneMatch(column -> column.type().isNullable()));
    for (int i = 0; i < key.size(); i++) {
      columns.set(i, Column.of(key.get(i), columns.get(i).type().copy(!neverNull)));
    }
    return new LiveResult(
        new LiveTable(name, layout.schema().withColumns(columns).withKey(key), merged.changes()),
        merge.rejects.stream().reduce((a, b) -> a.union(b)).orElseThrow());
  }

  /**
   * An input with its key first, and with the names and types that its columns have in the result.
   */
  private static LiveTable arrange(
      LiveTable input, int index, MergeLayout layout, List<String> key) {
    TableSchema source = input.schema();
    List<Integer> from = new ArrayList<>(layout.keys().get(index).from());
    if (!Set.copyOf(from)
        .equals(Arrays.stream(source.keyPositions()).boxed().collect(Collectors.toSet()))) {
      throw new UserException(
              "cannot merge the live table %s on %s, which is not its key"
                  .formatted(input.name(), String.join(", ", key)))
          .hint("give it that key");
    }
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < key.size(); i++) {
      columns.add(
          Column.of(
              key.get(i),
              layout
                  .schema()
                  .column(i)
                  .type()
                  .copy(source.column(from.get(i)).type().isNullable())));
    }
    from.addAll(layout.values().get(index).from());
    layout
        .values()
        .get(index)
        .to()
        .forEach(position -> columns.add(layout.schema().column(position)));
    TableSchema target = TableSchema.of(input.name(), columns).withKey(key);
    Rearranging copy =
        new Rearranging(
            source,
            new ColumnPlacement(from, IntStream.range(0, from.size()).boxed().toList()),
            target,
            layout.zone());
    LiveStep step = LiveStep.named(layout.schema().label());
    return new LiveTable(
        input.name(),
        target,
        step.chain("arrange-" + index, input.changes(), input.changes().map(copy, Change.TYPE)));
  }

  /** Only the root has consumers that can be added later, so only it sends its rows again. */
  private LiveTable tree(List<LiveTable> inputs, int from, int to, int resend) {
    if (to - from == 1) {
      return inputs.get(from);
    }
    int middle = (from + to) / 2;
    LiveResult view =
        Views.join(
            step.inner((from + 1) + "-" + to, resend),
            tree(inputs, from, middle, step.born()),
            tree(inputs, middle, to, step.born()),
            join);
    rejects.add(view.rejects());
    return view.table();
  }

  private static final class Rearranging extends RichMapFunction<Change, Change> {
    private static final long serialVersionUID = 1L;

    private final TableSchema source;
    private final ColumnPlacement placement;
    private final TableSchema target;
    private final @Nullable ZoneId zone;
    private transient FieldCopier copier;
    private transient RowWriter writer;

    Rearranging(
        TableSchema source, ColumnPlacement placement, TableSchema target, @Nullable ZoneId zone) {
      this.source = source;
      this.placement = placement;
      this.target = target;
      this.zone = zone;
    }

    @Override
    public void open(OpenContext context) {
      copier = new FieldCopier(source, placement, target, zone);
      writer = new RowWriter(target);
    }

    @Override
    public Change map(Change change) {
      if (change.kind() == Change.Kind.LOADED) {
        return change;
      }
      writer.start();
      copier.copy(Rows.wrap(change.row(), source.width()), writer);
      return change.withRow(writer.toBytes());
    }
  }
}
