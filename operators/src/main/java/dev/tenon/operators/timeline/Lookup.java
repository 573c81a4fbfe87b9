package dev.tenon.operators.timeline;

import dev.tenon.operators.series.Series;
import dev.tenon.operators.timeline.store.Event;
import java.util.List;

/** How a left row's results follow from the right rows of its key. */
public interface Lookup {
  /**
   * Those of some right rows on which the results depend, in order. Whatever other rows are added,
   * the rest make no difference.
   */
  List<Event> deciding(Event left, Series<Event> rights);

  /** The result rows that some right rows give. */
  List<byte[]> results(Event left, Series<Event> rights);
}
