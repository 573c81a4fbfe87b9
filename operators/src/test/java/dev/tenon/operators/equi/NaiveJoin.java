package dev.tenon.operators.equi;

import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A join of rows "key,value" by two nested loops, in the promised order. */
record NaiveJoin(List<String> rows, long unmatchedLeft, long unmatchedRight) {
  static NaiveJoin of(List<String> left, List<String> right, EquiJoin spec) {
    JoinKind how = spec.how();
    List<String> rightKeys = right.stream().map(NaiveJoin::key).toList();
    List<String> rows = new ArrayList<>();
    BitSet matchedRight = new BitSet();
    long unmatchedLeft = 0;
    for (String row : left) {
      String key = key(row);
      boolean matched = false;
      for (int i = 0; i < right.size(); i++) {
        if (key.equals(rightKeys.get(i)) && (!key.isEmpty() || spec.nullsEqual())) {
          matched = true;
          matchedRight.set(i);
          if (how.hasRightColumns()) {
            rows.add(row + right.get(i).substring(key.length()));
          }
        }
      }
      unmatchedLeft += matched ? 0 : 1;
      if (matched ? how == JoinKind.SEMI : how.keepsUnmatchedLeft()) {
        rows.add(how.hasRightColumns() ? row + "," : row);
      }
    }
    for (int i = 0; i < right.size(); i++) {
      if (!matchedRight.get(i) && how.keepsUnmatchedRight()) {
        rows.add(right.get(i).replace(",", ",,"));
      }
    }
    return new NaiveJoin(rows, unmatchedLeft, right.size() - matchedRight.cardinality());
  }

  /** Rows with keys below a bound. Some are null, and some differ only after their eighth byte. */
  static List<String> randomRows(Random random, int count, int keys, String value) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> (random.nextInt(10) == 0 ? "" : spelt(random.nextInt(keys))) + "," + value + i)
        .toList();
  }

  private static String spelt(int key) {
    return List.of("k", "k", "longer k", "a far longer key ").get(key % 4) + key;
  }

  static String key(String row) {
    return row.substring(0, row.indexOf(','));
  }
}
