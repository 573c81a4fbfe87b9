package dev.tenon.operators.asof;

import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.rows.VectorBuilder;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.SeriesSweep;
import dev.tenon.operators.series.SortedRow;
import dev.tenon.operators.series.TimeSort;
import dev.tenon.operators.series.TimedRow;
import dev.tenon.schemas.layout.JoinLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a batch as-of join. Each horizon walks a key's right rows once. The left's columns go
 * out as they came, beside the values of the matches.
 */
final class AsOfSweep extends SeriesSweep {
  /** What the matches of one block may take. A large right row is copied for each. */
  private static final int MOST_BYTES = 1 << 20;

  private final String name;
  private final BoundAsOf join;
  private final Sweep.Task task;
  private final AsOfRules<TimedRow> rules;
  private final Walk[] walks;
  private final List<FieldStorage> added;

  /** Where each added column is in a right row's batch. The time may be shown twice. */
  private final int[] sources;

  // The results so far of the left batch at hand.
  private int[] leftRows = {};
  private VectorBuilder[] values = {};
  private int count;
  private long unmatched;

  AsOfSweep(String name, BoundAsOf join, TimeSort sort, List<KeyedBatches> sides, Sweep.Task task) {
    super(sort, sides, task.memory());
    this.name = name;
    this.join = join;
    this.task = task;
    this.rules = new AsOfRules<>(join, new TimedFacts(join));
    this.walks = Stream.generate(Walk::new).limit(join.matchCount()).toArray(Walk[]::new);
    this.added =
        join.layout().schema().columns().stream()
            .skip(join.layout().left().width())
            .map(FieldStorage::of)
            .toList();
    this.sources = sort.placesOfRight(shown(join));
  }

  private static IntStream shown(BoundAsOf join) {
    return join.layout().origins().stream()
        .skip(join.layout().left().width())
        .mapToInt(JoinLayout.Origin::right);
  }

  /** The right's columns that a match shows, and those that the rules read. */
  static IntStream rightColumns(BoundAsOf join) {
    return IntStream.concat(
        shown(join),
        Stream.of(join.until(), join.knownAt(), join.knownAt() == null ? null : join.rightOn())
            .filter(Objects::nonNull)
            .flatMapToInt(PointReader::columns));
  }

  /** How far one horizon has come. */
  private final class Walk {
    private final AsOfRules.Carry<TimedRow> carry = new AsOfRules.Carry<>();
    private long next;
    private @Nullable SortedRow match;

    void moveTo(TimedRow left) {
      TimedRow ahead = null;
      for (; rights.has(next); next++) {
        SortedRow right = rights.get(next);
        if (right.comparePoint(left) > 0) {
          ahead = right;
          break;
        }
        rules.pass(carry, right);
      }
      TimedRow behind = rules.behind(carry, left);
      match = (SortedRow) rules.match(left, behind, rules.looksAhead(left, behind) ? ahead : null);
    }
  }

  @Override
  protected void startKey() {
    for (Walk walk : walks) {
      walk.carry.set(null, null);
      walk.next = rights.first();
    }
  }

  @Override
  protected void takeLeft(SortedRow left) {
    boolean matched = false;
    long needed = Long.MAX_VALUE;
    for (int horizon = 0; horizon < walks.length; horizon++) {
      Walk walk = walks[horizon];
      walk.match = null;
      if (left.canMatch()) {
        walk.moveTo(probe(left, horizon));
      }
      matched |= walk.match != null;
      needed = Math.min(needed, walk.next);
    }
    rights.dropBefore(needed);
    unmatched += matched ? 0 : 1;
    if ((matched || join.spec().how().keepsUnmatchedLeft()) && add(left) > MOST_BYTES) {
      endBatch(left.batch());
    }
  }

  private TimedRow probe(SortedRow left, int horizon) {
    return join.horizons().isEmpty() && join.knownAt() == null
        ? left
        : new TimedFacts.Probe(join.shifted(left.point(), horizon));
  }

  /** Returns how many bytes the values so far take. */
  private long add(SortedRow left) {
    if (count == 0) {
      int rest = left.batch().rowCount() - left.index();
      int expected = Math.min(rest, ColumnBatch.rowsFor(added.size()));
      leftRows = new int[rest];
      values =
          added.stream()
              .map(storage -> new VectorBuilder(storage, expected))
              .toArray(VectorBuilder[]::new);
    }
    leftRows[count++] = left.index();
    int width = values.length / walks.length;
    long bytes = 0;
    for (int horizon = 0; horizon < walks.length; horizon++) {
      SortedRow match = walks[horizon].match;
      for (int column = 0; column < width; column++) {
        VectorBuilder target = values[horizon * width + column];
        if (match == null) {
          target.addNull();
        } else {
          target.addValue(match.batch().rows().vector(sources[column]), match.index());
        }
        bytes += target.bytes();
      }
    }
    return bytes;
  }

  @Override
  protected void endBatch(KeyedBatch batch) {
    task.tallies().add(name, Tally.What.UNMATCHED_LEFT, unmatched);
    unmatched = 0;
    if (count > 0) {
      task.output()
          .add(
              widened(
                  batch.gather(leftRows, count),
                  Arrays.stream(values).map(VectorBuilder::vector).toList()));
      count = 0;
    }
  }
}
