package dev.tenon.schemas.layout;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Window;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.CommonType;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a join of two tables: the left's, then the right's. A key that both sides name
 * alike appears once; any other right column that clashes gets a suffix.
 *
 * @param schema the result, without a key or a time
 * @param origins for each of its columns, where the value comes from
 * @param zone where zoneless times are, when they share a key column with instants
 */
public record JoinLayout(
    TableSchema left,
    TableSchema right,
    TableSchema schema,
    List<Origin> origins,
    @Nullable ZoneId zone)
    implements Serializable {

  /**
   * A position on each side, or {@link #NONE}. With both, the left's value if there is a left row.
   */
  public record Origin(int left, int right) implements Serializable {
    public static final int NONE = -1;
  }

  public static JoinLayout of(String name, TableSchema left, TableSchema right, EquiJoin spec) {
    Builder layout = new Builder(left, right, spec.how(), spec.zone());
    layout.share(
        left.positions(spec.leftOn(), "join on"), right.positions(spec.rightOn(), "join on"));
    if (spec.how().hasRightColumns()) {
      layout.addRight(spec.suffix(), UnaryOperator.identity());
    }
    return layout.build(name);
  }

  /**
   * An as-of join has the right's columns once for each horizon.
   *
   * @param ambiguous names of right columns that get the suffix in any case, and before the horizon
   */
  public static JoinLayout of(
      String name, TableSchema left, TableSchema right, AsOf spec, Set<String> ambiguous) {
    Builder layout = asOf(left, right, spec);
    List<String> endings =
        spec.horizons().isEmpty()
            ? List.of("")
            : spec.horizons().stream().map(horizon -> "_" + horizon.label()).toList();
    for (String ending : endings) {
      layout.addRight(
          spec.suffix(), stem -> stem + (ambiguous.contains(stem) ? spec.suffix() : "") + ending);
      if (spec.matchedTime() != null) {
        layout.add(
            spec.matchedTime() + ending,
            right.position(spec.columns().rightOn().get(0), "join on"),
            "choose another name for --matched-time");
      }
    }
    return layout.build(name);
  }

  /** The pairs of a window keep the right's time. */
  public static JoinLayout of(String name, TableSchema left, TableSchema right, Window spec) {
    Builder layout = new Builder(left, right, spec.how(), spec.columns().zone());
    layout.shareBy(spec.columns());
    if (spec.how().hasRightColumns()) {
      layout.addRight(spec.suffix(), UnaryOperator.identity());
    }
    return layout.build(name);
  }

  /** The right's columns that an as-of join adds to the left's, by their own names. */
  public static List<String> valueColumns(TableSchema left, TableSchema right, AsOf spec) {
    return asOf(left, right, spec).unshared().mapToObj(i -> right.column(i).name()).toList();
  }

  private static Builder asOf(TableSchema left, TableSchema right, AsOf spec) {
    JoinColumns columns = spec.columns();
    Builder layout = new Builder(left, right, spec.how(), columns.zone());
    if (columns.leftOn().size() == columns.rightOn().size()) {
      layout.share(
          left.positions(columns.leftOn(), "join on"),
          right.positions(columns.rightOn(), "join on"));
    }
    layout.shareBy(columns);
    return layout;
  }

  /** Where a right column is in the result, if it has a column of its own or a shared one. */
  public OptionalInt positionOfRight(int rightPosition) {
    return IntStream.range(0, origins.size())
        .filter(i -> origins.get(i).right == rightPosition)
        .findFirst();
  }

  private static final class Builder {
    private final TableSchema left;
    private final TableSchema right;
    private final JoinKind how;
    private final @Nullable ZoneId zone;
    private final List<Column> columns = new ArrayList<>();
    private final List<Origin> origins = new ArrayList<>();
    private final Set<String> names;
    private final Set<Integer> shared = new HashSet<>();

    Builder(TableSchema left, TableSchema right, JoinKind how, @Nullable ZoneId zone) {
      this.left = left;
      this.right = right;
      this.how = how;
      this.zone = zone;
      this.names = new HashSet<>(left.names());
      for (Column column : left.columns()) {
        origins.add(new Origin(columns.size(), Origin.NONE));
        columns.add(how.keepsUnmatchedRight() ? column.nullable() : column);
      }
    }

    void share(int[] leftKey, int[] rightKey) {
      for (int i = 0; i < leftKey.length; i++) {
        String name = left.column(leftKey[i]).name();
        if (TableSchema.alike(name, right.column(rightKey[i]).name())) {
          shared.add(rightKey[i]);
          if (how.keepsUnmatchedRight()) {
            List<ColumnRef> both =
                List.of(new ColumnRef(left, leftKey[i]), new ColumnRef(right, rightKey[i]));
            columns.set(leftKey[i], CommonType.ofKey(name, both, zone));
            origins.set(leftKey[i], new Origin(leftKey[i], rightKey[i]));
          }
        }
      }
    }

    void shareBy(JoinColumns keys) {
      share(left.positions(keys.leftBy(), "match by"), right.positions(keys.rightBy(), "match by"));
    }

    IntStream unshared() {
      return IntStream.range(0, right.width()).filter(i -> !shared.contains(i));
    }

    void addRight(String suffix, UnaryOperator<String> naming) {
      Set<String> leftNames = Set.copyOf(left.names());
      for (int i : unshared().toArray()) {
        String name = naming.apply(right.column(i).name());
        add(leftNames.contains(name) ? name + suffix : name, i, "choose another --suffix");
      }
    }

    void add(String name, int rightPosition, String advice) {
      if (!names.add(name)) {
        throw new UserException(
                "the join of %s and %s would have two columns named %s"
                    .formatted(left.label(), right.label(), UserException.quote(name)))
            .hint(advice);
      }
      Column column = right.column(rightPosition).named(name);
      columns.add(how.keepsUnmatchedLeft() ? column.nullable() : column);
      origins.add(new Origin(Origin.NONE, rightPosition));
    }

    JoinLayout build(String name) {
      return new JoinLayout(left, right, TableSchema.of(name, columns), List.copyOf(origins), zone);
    }
  }
}
