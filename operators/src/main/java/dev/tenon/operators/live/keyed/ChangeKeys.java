package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import java.io.Serializable;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Finds the keys of a table's changes, ahead of a shuffle. */
public interface ChangeKeys<T> extends Serializable {
  TypeInformation<T> type();

  /** One subtask's function. It gives null for a change that is of no use, and may refuse a row. */
  Function<Change, @Nullable T> open();
}
