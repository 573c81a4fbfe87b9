package dev.tenon.operators.merge;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.spec.JoinKind;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * The order in which a merge joins its inputs, two at a time. The result does not depend on it.
 *
 * <p>Nodes are numbered: the inputs first, then the joins in the order in which they were planned,
 * so that the last node is the root. The tree is kept flat, since it may be 10,000 deep.
 */
public final class MergeTree implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int WIDEST_INDENT = 72;

  private final JoinKind how;
  private final List<String> names;
  private final long[] rows;
  private final int[] first;
  private final int[] second;
  private int size;

  private MergeTree(List<BatchInputs.Input> inputs, JoinKind how) {
    this.how = how;
    this.names = inputs.stream().map(BatchInputs.Input::name).toList();
    this.rows = new long[2 * inputs.size() - 1];
    this.first = new int[rows.length];
    this.second = new int[rows.length];
    for (BatchInputs.Input input : inputs) {
      rows[size++] = input.size().rows();
    }
  }

  /** Joins the two smallest inputs or partial results, again and again. */
  public static MergeTree smallestFirst(List<BatchInputs.Input> inputs, JoinKind how) {
    MergeTree tree = new MergeTree(inputs, how);
    // On a tie the older node goes first, which keeps a tree of equal or empty inputs shallow.
    PriorityQueue<Integer> open =
        new PriorityQueue<>(
            Comparator.<Integer>comparingLong(node -> tree.rows[node])
                .thenComparingInt(node -> node));
    IntStream.range(0, inputs.size()).forEach(open::add);
    while (open.size() > 1) {
      int a = open.remove();
      int b = open.remove();
      // A partial result goes first, so that inner joins form one chain.
      open.add(tree.isInput(a) && !tree.isInput(b) ? tree.join(b, a) : tree.join(a, b));
    }
    return tree;
  }

  /**
   * Joins the inputs in the order given, as a loop over them would. It is there to compare with.
   */
  public static MergeTree leftToRight(List<BatchInputs.Input> inputs, JoinKind how) {
    MergeTree tree = new MergeTree(inputs, how);
    int partial = 0;
    for (int input = 1; input < inputs.size(); input++) {
      partial = tree.join(partial, input);
    }
    return tree;
  }

  /** A partial result is taken to be as large as it can be. */
  private int join(int a, int b) {
    first[size] = a;
    second[size] = b;
    rows[size] = how == JoinKind.INNER ? Math.min(rows[a], rows[b]) : rows[a] + rows[b];
    return size++;
  }

  /** The tree, root first, with the estimated rows of each input and partial result. */
  public List<String> draw() {
    record Branch(int node, String lead, String indent) {}
    List<String> lines = new ArrayList<>();
    Deque<Branch> open = new ArrayDeque<>(List.of(new Branch(root(), "", "")));
    while (!open.isEmpty()) {
      Branch branch = open.pop();
      int node = branch.node;
      lines.add(
          branch.lead
              + (isInput(node) ? names.get(node) : Choices.spell(how) + " join")
              + " ("
              + rowsOf(node)
              + ")");
      if (!isInput(node)) {
        String indent =
            branch.indent.length() <= WIDEST_INDENT
                ? branch.indent
                : "..." + branch.indent.substring(6);
        open.push(new Branch(second[node], indent + "`- ", indent + "   "));
        open.push(new Branch(first[node], indent + "+- ", indent + "|  "));
      }
    }
    return lines;
  }

  private String rowsOf(int node) {
    if (rows[node] >= BatchTable.Size.UNKNOWN.rows()) {
      return "size unknown";
    }
    return String.format(
        Locale.ROOT,
        "%s%,d %s",
        isInput(node) ? "about " : "up to ",
        rows[node],
        rows[node] == 1 ? "row" : "rows");
  }

  long estimatedRows() {
    return rows[root()];
  }

  int root() {
    return size - 1;
  }

  boolean isInput(int node) {
    return node < names.size();
  }

  int first(int node) {
    return first[node];
  }

  int second(int node) {
    return second[node];
  }
}
