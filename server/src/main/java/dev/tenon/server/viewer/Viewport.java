package dev.tenon.server.viewer;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.schemas.UserException;
import dev.tenon.server.table.KeptTable;
import dev.tenon.server.table.LazyOrdering;
import dev.tenon.server.table.OpenTable;
import dev.tenon.server.table.RowCells;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A window on a table. Each message has its rows' ids in order, and the cells that are new. */
final class Viewport implements Subscription {
  private final OpenTable table;
  private final RowCells cells;
  private ViewportRequest request;
  private KeptTable rows;
  private @Nullable LazyOrdering ordering;
  private @Nullable ObjectNode lastHead;
  private long lastVersion = -1;

  /** The rows that the viewer has, by id and in order. */
  private Map<Long, byte[]> sent = Map.of();

  Viewport(OpenTable table, ViewportRequest request) {
    this.table = table;
    this.cells = new RowCells(table.served().schema());
    this.request = request;
    this.rows = table.rows();
  }

  OpenTable table() {
    return table;
  }

  ViewportRequest request() {
    return request;
  }

  /** Moves to another part of the same table. The next message answers this. */
  void move(ViewportRequest next) {
    if (!next.query().equals(request.query())) {
      releaseOrdering();
    }
    if (!next.columns().equals(request.columns())) {
      sent = Map.of();
    }
    request = next;
    lastHead = null;
    lastVersion = -1;
  }

  @Override
  public @Nullable ObjectNode next() {
    if (!rows.equals(table.rows())) {
      rows = table.rows();
      ordering = null;
      lastVersion = -1;
    }
    if (table.refusal() != null) {
      return ifNew(head("refused").put("reason", table.refusal()));
    }
    if (!table.isLoaded()) {
      return ifNew(head("loading").put("size", rows.size()));
    }
    if (ordering == null) {
      try {
        ordering = table.hold(request.query());
      } catch (UserException noRoom) {
        return ifNew(head("refused").put("reason", noRoom.getMessage()));
      }
    }
    ObjectNode head = head("live").put("size", rows.size()).put("total", ordering.size());
    if (rows.version() == lastVersion && head.equals(lastHead)) {
      return null;
    }
    List<KeptTable.KeptRow> slice = table.slice(ordering, request.first(), request.count());
    if (slice == null) {
      return ifNew(head("sorting"));
    }
    lastVersion = rows.version();
    return frame(head.put("total", ordering.size()), slice);
  }

  private @Nullable ObjectNode frame(ObjectNode head, List<KeptTable.KeptRow> slice) {
    ObjectNode frame = head.deepCopy().put("first", request.first());
    ArrayNode order = frame.putArray("order");
    ObjectNode changed = frame.putObject("cells");
    Map<Long, byte[]> shown = new LinkedHashMap<>();
    for (KeptTable.KeptRow row : slice) {
      shown.put(row.id(), row.bytes());
      order.add(row.id());
      if (!Arrays.equals(sent.get(row.id()), row.bytes())) {
        ArrayNode texts = changed.putArray(Long.toString(row.id()));
        cells.at(row.bytes());
        request.columns().forEach(column -> texts.add(ViewerLimits.shortened(cells.text(column))));
      }
    }
    boolean same =
        head.equals(lastHead)
            && changed.isEmpty()
            && List.copyOf(shown.keySet()).equals(List.copyOf(sent.keySet()));
    lastHead = head;
    sent = shown;
    return same ? null : frame;
  }

  private ObjectNode head(String state) {
    return Subscription.message("rows")
        .put("tag", request.tag())
        .put("state", state)
        .put("trouble", table.trouble())
        .put("faults", table.faults());
  }

  private @Nullable ObjectNode ifNew(ObjectNode head) {
    boolean same = head.equals(lastHead);
    lastHead = head;
    return same ? null : head.deepCopy();
  }

  private void releaseOrdering() {
    if (ordering != null) {
      rows.release(ordering);
      ordering = null;
    }
  }

  @Override
  public void close() {
    releaseOrdering();
    table.leave();
  }
}
