package dev.tenon.operators.merge;

import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.block.KeyedCursor;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.MergeLayout;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An input or a join of some, read in key order. It passes on only a key and which inputs are at
 * that key; their rows stay where they are until the wide row is built.
 */
abstract sealed class PartialResult {
  /** An input that is at the current key, or null before the start and after the end. */
  @Nullable KeyedCursor head;

  /** Moves to the first or next key. */
  abstract void advance() throws IOException;

  /** Hands over the inputs that have the current key. */
  abstract void collect(Consumer<Leaf> target);

  static PartialResult of(MergeTree tree, JoinKind how, List<Leaf> inputs) {
    PartialResult[] nodes = new PartialResult[tree.root() + 1];
    for (int node = 0; node < nodes.length; node++) {
      if (tree.isInput(node)) {
        nodes[node] = inputs.get(node);
      } else if (how == JoinKind.FULL) {
        nodes[node] = new Full(nodes[tree.first(node)], nodes[tree.second(node)]);
      } else {
        nodes[node] = Inner.of(nodes[tree.first(node)], nodes[tree.second(node)]);
      }
    }
    return nodes[tree.root()];
  }

  /** One input, in which no key may repeat. */
  static final class Leaf extends PartialResult {
    final int input;
    private final MergeLayout layout;
    private final KeyedCursor rows;

    Leaf(MergeLayout layout, int input, KeyedBatches sorted) {
      this.layout = layout;
      this.input = input;
      this.rows = new KeyedCursor(sorted);
    }

    @Override
    void advance() throws IOException {
      head = rows.next() ? rows : null;
      if (!rows.startsKey()) {
        throw new UserException(
                "cannot merge %s: the key %s occurs more than once in it"
                    .formatted(
                        layout.inputs().get(input).label(),
                        layout.encoders().get(input).describe(rows.row())))
            .hint("remove the repeats, merge on more columns, or use join, which allows them");
      }
    }

    @Override
    void collect(Consumer<Leaf> target) {
      target.accept(this);
    }
  }

  /** The keys that either of two has. */
  static final class Full extends PartialResult {
    private final PartialResult first;
    private final PartialResult second;

    /** Negative if only the first is at the current key, positive if only the second is. */
    private int order;

    Full(PartialResult first, PartialResult second) {
      this.first = first;
      this.second = second;
    }

    @Override
    void advance() throws IOException {
      if (order <= 0) {
        first.advance();
      }
      if (order >= 0) {
        second.advance();
      }
      KeyedCursor a = first.head;
      KeyedCursor b = second.head;
      order = a == null ? 1 : b == null ? -1 : a.compareKey(b);
      head = order <= 0 ? a : b;
    }

    @Override
    void collect(Consumer<Leaf> target) {
      if (order <= 0) {
        first.collect(target);
      }
      if (order >= 0) {
        second.collect(target);
      }
    }
  }

  /**
   * The keys that one result has, and a second, and a third. An inner join is no larger than its
   * smaller side, so it is mostly the next to be joined: the tree is a chain, and this runs its
   * links in a loop. It ends as soon as any of them does.
   */
  static final class Inner extends PartialResult {
    private final List<PartialResult> links = new ArrayList<>();

    static Inner of(PartialResult first, PartialResult second) {
      Inner chain = first instanceof Inner started ? started : new Inner();
      if (chain.links.isEmpty()) {
        chain.links.add(first);
      }
      chain.links.add(second);
      return chain;
    }

    @Override
    void advance() throws IOException {
      PartialResult lead = links.get(0);
      int agreed;
      do {
        lead.advance();
        head = lead.head;
        agreed = 1;
        while (head != null && agreed < links.size() && reaches(links.get(agreed), head)) {
          agreed++;
        }
      } while (head != null && agreed < links.size());
    }

    /** Moves a link up to a key, and returns whether it has it. */
    private boolean reaches(PartialResult link, KeyedCursor key) throws IOException {
      int order = link.head == null ? -1 : link.head.compareKey(key);
      while (order < 0) {
        link.advance();
        if (link.head == null) {
          head = null;
          return false;
        }
        order = link.head.compareKey(key);
      }
      return order == 0;
    }

    @Override
    void collect(Consumer<Leaf> target) {
      for (PartialResult link : links) {
        link.collect(target);
      }
    }
  }
}
