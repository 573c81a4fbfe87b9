package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Two random tables, left (id, a, b, version) and right (rid, a, b, rversion), and their join by
 * nested loops.
 */
final class NaiveJoin {
  final TableSchema left;
  final TableSchema right;
  final EquiJoin spec;
  private final Random random;
  private final Map<List<Integer>, List<Integer>> leftRows = new LinkedHashMap<>();
  private final Map<List<Integer>, List<Integer>> rightRows = new LinkedHashMap<>();
  private int version;

  NaiveJoin(int seed, Random random) {
    this.random = random;
    left = IntRows.table("left", "id a b version", anyKey("id"));
    right = IntRows.table("right", "rid a b rversion", anyKey("rid"));
    JoinKind how = JoinKind.values()[seed % JoinKind.values().length];
    boolean ambiguous =
        how == JoinKind.FULL && left.key().equals(List.of("a")) && right.key().equals(List.of("a"));
    EquiJoin join =
        (random.nextInt(3) == 0 && !ambiguous ? EquiJoin.on("a", "b") : EquiJoin.on("a")).how(how);
    join = random.nextInt(4) == 0 ? join.withNullsEqual() : join;
    spec = random.nextInt(4) == 0 ? join.conflate(Duration.ofMillis(100)) : join;
  }

  private String[] anyKey(String id) {
    return new String[][] {{id}, {id}, {id}, {"a"}, {"a", id}}[random.nextInt(5)];
  }

  /** Puts, repeats or deletes a row. */
  Change change(JoinSide side) {
    TableSchema table = side == JoinSide.LEFT ? left : right;
    Map<List<Integer>, List<Integer>> rows = side == JoinSide.LEFT ? leftRows : rightRows;
    // A view of a view can have a null in a compound key.
    Integer id =
        table.key().size() == 2 && spec.leftOn().size() == 1
            ? orNull(2)
            : (Integer) random.nextInt(3);
    Integer a = table.key().contains("a") ? (Integer) random.nextInt(3) : orNull(3);
    List<Integer> row = Arrays.asList(id, a, orNull(2), ++version);
    List<Integer> key = IntRows.key(row, table);
    int dice = random.nextInt(10);
    if (dice < 2) {
      rows.remove(key);
      return delete(row, table);
    }
    rows.put(key, dice == 2 ? rows.getOrDefault(key, row) : row);
    return IntRows.put(rows.get(key).toArray(Integer[]::new));
  }

  List<Change> deleteAll(JoinSide side) {
    Map<List<Integer>, List<Integer>> rows = side == JoinSide.LEFT ? leftRows : rightRows;
    List<Change> deletes =
        rows.values().stream()
            .map(row -> delete(row, side == JoinSide.LEFT ? left : right))
            .toList();
    rows.clear();
    return deletes;
  }

  private static Change delete(List<Integer> row, TableSchema table) {
    Integer[] keyOnly = new Integer[row.size()];
    Arrays.stream(table.keyPositions()).forEach(column -> keyOnly[column] = row.get(column));
    return IntRows.delete(keyOnly);
  }

  private Integer orNull(int bound) {
    return random.nextInt(7) == 0 ? null : random.nextInt(bound);
  }

  List<List<Integer>> rows() {
    List<List<Integer>> rows = new ArrayList<>();
    for (List<Integer> l : leftRows.values()) {
      List<List<Integer>> partners = rightRows.values().stream().filter(r -> match(l, r)).toList();
      if (spec.how().hasRightColumns()) {
        partners.forEach(r -> rows.add(join(l, r)));
      }
      if (partners.isEmpty() ? spec.how().keepsUnmatchedLeft() : spec.how() == JoinKind.SEMI) {
        rows.add(join(l, Collections.nCopies(4, null)));
      }
    }
    for (List<Integer> r : rightRows.values()) {
      if (spec.how().keepsUnmatchedRight()
          && leftRows.values().stream().noneMatch(l -> match(l, r))) {
        rows.add(join(Arrays.asList(null, r.get(1), isOnB() ? r.get(2) : null, null), r));
      }
    }
    return rows;
  }

  private boolean isOnB() {
    return spec.leftOn().size() == 2;
  }

  private boolean match(List<Integer> l, List<Integer> r) {
    return IntStream.rangeClosed(1, spec.leftOn().size())
        .allMatch(
            i -> Objects.equals(l.get(i), r.get(i)) && (l.get(i) != null || spec.nullsEqual()));
  }

  private List<Integer> join(List<Integer> l, List<Integer> r) {
    List<Integer> row = new ArrayList<>(l);
    if (spec.how().hasRightColumns()) {
      (isOnB() ? IntStream.of(0, 3) : IntStream.of(0, 2, 3)).forEach(i -> row.add(r.get(i)));
    }
    return row;
  }

  @Override
  public String toString() {
    return "keys %s and %s, %s".formatted(left.key(), right.key(), spec);
  }
}
