package dev.tenon.schemas.layout;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Merge;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.CommonType;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a merge: the key, then each input's other columns. A name that is in several
 * inputs gets the input's name as a suffix in each.
 *
 * @param keys for each input, where its key columns go
 * @param values for each input, where its other columns go
 */
public record MergeLayout(
    List<TableSchema> inputs,
    TableSchema schema,
    List<ColumnPlacement> keys,
    List<ColumnPlacement> values,
    @Nullable ZoneId zone)
    implements Serializable {

  /** Refuses an input without the key, and keys whose types do not mix. */
  public static MergeLayout of(
      String name, List<String> inputNames, List<TableSchema> inputs, Merge spec) {
    List<ColumnPlacement> keys =
        inputs.stream()
            .map(
                input ->
                    ColumnPlacement.startingAt(
                        0, IntStream.of(input.positions(spec.key(), "merge on")).boxed().toList()))
            .toList();
    List<Column> columns = new ArrayList<>();
    for (int part = 0; part < spec.key().size(); part++) {
      List<ColumnRef> refs = new ArrayList<>();
      for (int input = 0; input < inputs.size(); input++) {
        refs.add(new ColumnRef(inputs.get(input), keys.get(input).from().get(part)));
      }
      columns.add(CommonType.ofKey(refs.get(0).column().name(), refs, spec.zone()));
    }

    List<ColumnPlacement> values = new ArrayList<>();
    Map<String, Integer> uses = new HashMap<>();
    Map<String, String> owners = new HashMap<>();
    for (Column key : columns) {
      uses.put(key.name(), 1);
      owners.put(key.name(), "the key");
    }
    int width = columns.size();
    for (int input = 0; input < inputs.size(); input++) {
      TableSchema table = inputs.get(input);
      List<Integer> key = keys.get(input).from();
      List<Integer> others =
          IntStream.range(0, table.width()).boxed().filter(i -> !key.contains(i)).toList();
      others.forEach(i -> uses.merge(table.column(i).name(), 1, Integer::sum));
      values.add(ColumnPlacement.startingAt(width, others));
      width += others.size();
    }

    for (int input = 0; input < inputs.size(); input++) {
      TableSchema table = inputs.get(input);
      for (int position : values.get(input).from()) {
        Column column = table.column(position).nullable();
        if (uses.getOrDefault(column.name(), 0) > 1) {
          column = column.named(column.name() + "_" + inputNames.get(input));
        }
        String owner = owners.put(column.name(), table.label());
        if (owner != null) {
          throw new UserException(
                  "the merge would have two columns named %s, from %s and from %s"
                      .formatted(UserException.quote(column.name()), owner, table.label()))
              .hint(
                  "rename a file or a column, or give the inputs names of their own in a pipeline file");
        }
        columns.add(column);
      }
    }
    return new MergeLayout(
        List.copyOf(inputs), TableSchema.of(name, columns), keys, List.copyOf(values), spec.zone());
  }

  /** For each input, an encoder whose keys match those of the others. */
  public List<KeyEncoder> encoders() {
    List<int[]> positions =
        keys.stream().map(key -> key.from().stream().mapToInt(i -> i).toArray()).toList();
    return KeyEncoder.matching(inputs, positions, zone);
  }
}
