package dev.tenon.operators.aggregate;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Byte strings in order, each with a count, as a B+ tree that need not fit in memory. The root is
 * stored with its owner, so a small bag has no other node. A node is freed when it is empty.
 */
public final class SortedBag {
  private static final int MOST_ENTRIES = 64;
  private static final int ENTRY_OVERHEAD = 32;

  /** Where the nodes below the roots of some bags are kept. */
  public interface Nodes {
    long newId();

    Node get(long id);

    /** Must follow each change of a node. An empty one is to be freed. */
    void put(long id, Node node);
  }

  /**
   * In a leaf, strings and their counts. Otherwise the ids of children, each with a string that is
   * above all of the child before and none of its own; that of the first plays no part.
   */
  public static final class Node {
    private final boolean leaf;
    private byte[][] keys = {};
    private long[] values = {};
    private int size;
    private long bytes;

    private Node(boolean leaf) {
      this.leaf = leaf;
    }

    public boolean isEmpty() {
      return size == 0;
    }

    /** The heap that it takes. */
    public long bytes() {
      return bytes;
    }

    private void insert(int at, byte[] key, long value) {
      if (size == keys.length) {
        keys = Arrays.copyOf(keys, Math.min(2 * size + 2, MOST_ENTRIES + 1));
        values = Arrays.copyOf(values, keys.length);
      }
      System.arraycopy(keys, at, keys, at + 1, size - at);
      System.arraycopy(values, at, values, at + 1, size++ - at);
      keys[at] = key;
      values[at] = value;
      bytes += ENTRY_OVERHEAD + key.length;
    }

    @SuppressWarnings("NullAway") // beyond the size
    private void remove(int at) {
      bytes -= ENTRY_OVERHEAD + keys[at].length;
      System.arraycopy(keys, at + 1, keys, at, --size - at);
      System.arraycopy(values, at + 1, values, at, size - at);
      keys[size] = null;
    }

    /** Moves the entries from a place on to a new node. */
    private Node takeFrom(int start) {
      Node taken = new Node(leaf);
      for (int at = start; at < size; at++) {
        taken.insert(taken.size, keys[at], values[at]);
      }
      while (size > start) {
        remove(size - 1);
      }
      return taken;
    }

    public void write(DataOutputView target) throws IOException {
      target.writeBoolean(leaf);
      target.writeByte(size);
      for (int at = 0; at < size; at++) {
        target.writeInt(keys[at].length);
        target.write(keys[at]);
        target.writeLong(values[at]);
      }
    }

    public static Node read(DataInputView source) throws IOException {
      Node node = new Node(source.readBoolean());
      for (int left = source.readByte(); left > 0; left--) {
        byte[] key = new byte[source.readInt()];
        source.readFully(key);
        node.insert(node.size, key, source.readLong());
      }
      return node;
    }
  }

  private final Nodes nodes;
  private Node root = new Node(true);

  SortedBag(Nodes nodes) {
    this.nodes = nodes;
  }

  /** Adds to a string's count. At zero the string is gone. */
  void count(byte[] key, int change) {
    count(root, key, change);
    if (root.size > MOST_ENTRIES) {
      Node child = root;
      root = new Node(false);
      root.insert(0, child.keys[0], nodes.newId());
      store(root, 0, child);
    }
    while (!root.leaf && root.size == 1) {
      long id = root.values[0];
      Node child = nodes.get(id);
      root = child.takeFrom(0);
      nodes.put(id, child);
    }
  }

  /** Returns whether the node itself has changed. */
  private boolean count(Node node, byte[] key, int change) {
    int found =
        Arrays.binarySearch(node.keys, node.leaf ? 0 : 1, node.size, key, Arrays::compareUnsigned);
    if (!node.leaf) {
      int at = found < 0 ? -found - 2 : found;
      Node child = nodes.get(node.values[at]);
      return count(child, key, change) && store(node, at, child);
    }
    if (found < 0) {
      node.insert(-found - 1, key, change);
    } else if ((node.values[found] += change) == 0) {
      node.remove(found);
    }
    return true;
  }

  /** Stores a child that has changed, split if it is too large. Returns whether its parent has. */
  private boolean store(Node parent, int at, Node child) {
    long id = parent.values[at];
    int before = parent.size;
    if (child.size > MOST_ENTRIES) {
      Node upper = child.takeFrom(child.size / 2);
      parent.insert(at + 1, upper.keys[0], nodes.newId());
      nodes.put(parent.values[at + 1], upper);
    } else if (child.isEmpty()) {
      parent.remove(at);
    }
    nodes.put(id, child);
    return parent.size != before;
  }

  byte @Nullable [] first() {
    return end(node -> 0);
  }

  byte @Nullable [] last() {
    return end(node -> node.size - 1);
  }

  private byte @Nullable [] end(ToIntFunction<Node> place) {
    Node node = root;
    while (!node.leaf) {
      node = nodes.get(node.values[place.applyAsInt(node)]);
    }
    return node.isEmpty() ? null : node.keys[place.applyAsInt(node)];
  }

  long rootBytes() {
    return root.bytes;
  }

  void write(DataOutputView target) throws IOException {
    root.write(target);
  }

  void read(DataInputView source) throws IOException {
    root = Node.read(source);
  }
}
