package dev.tenon.operators.flink.sql;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.dataview.PerKeyStateDataViewStore;
import org.apache.flink.table.runtime.dataview.StateDataViewStore;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.NamespaceAggsHandleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Leaves a row on which an aggregate fails out of its group or window, as a reject. A group counts
 * such rows in state, so that it does not take back what it never added.
 */
final class AggregateGuard<T> extends Interceptor<T> {
  private final OperatorRejects rejects;
  private @Nullable MapView<String, Long> leftOut;
  private @Nullable Object window;
  private final HeldWrites writes = new HeldWrites();

  AggregateGuard(T aggregates, OperatorRejects rejects) {
    super(aggregates);
    this.rejects = rejects;
  }

  @Override
  @Nullable Object intercept(Method method, Object[] arguments) throws Exception {
    switch (method.getName()) {
      case "open" -> {
        if (arguments[0] instanceof PerKeyStateDataViewStore store) {
          leftOut =
              store.getStateMapView(
                  "rejected rows", false, StringSerializer.INSTANCE, LongSerializer.INSTANCE);
        }
        return proceed(method, new Object[] {writes.around((StateDataViewStore) arguments[0])});
      }
      case "setAccumulators" -> window = arguments.length > 1 ? arguments[0] : null;
      case "accumulate", "merge" -> {
        addOrReject(method, arguments);
        return null;
      }
      case "retract" -> {
        if (leftOut != null && !leftOut.isEmpty() && count((RowData) arguments[0], -1)) {
          return null;
        }
      }
      default -> {}
    }
    return proceed(method, arguments);
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // the window is the one that Flink gave
  private void addOrReject(Method method, Object[] arguments) throws Exception {
    RowData before =
        target instanceof AggsHandleFunction group
            ? group.getAccumulators()
            : ((NamespaceAggsHandleFunction<?>) target).getAccumulators();
    try {
      // A merge may read what it has written.
      if (method.getName().equals("merge")) {
        proceed(method, arguments);
      } else {
        writes.allOrNone(() -> proceed(method, arguments));
      }
    } catch (RuntimeException e) {
      if (!OperatorRejects.isFaultOfRow(e)) {
        throw e;
      }
      if (target instanceof AggsHandleFunction group) {
        group.setAccumulators(before);
      } else {
        ((NamespaceAggsHandleFunction<Object>) target).setAccumulators(window, before);
      }
      if (method.getName().equals("merge")) {
        rejects.failed(
            "a part of a window is left out, since an aggregate fails: " + SqlFailures.reason(e));
      } else {
        RowData row = (RowData) arguments[0];
        rejects.reject(
            0, row, "an aggregate of the query fails on this row: " + SqlFailures.reason(e));
        count(row, 1);
      }
    }
  }

  /** Changes how often a row is left out, unless that would be less than never. */
  private boolean count(RowData row, int change) throws Exception {
    if (leftOut == null) {
      return false;
    }
    String key = rejects.json(0, row);
    long count = requireNonNullElse(leftOut.get(key), 0L) + change;
    if (count > 0) {
      leftOut.put(key, count);
    } else if (count == 0) {
      leftOut.remove(key);
    }
    return count >= 0;
  }
}
