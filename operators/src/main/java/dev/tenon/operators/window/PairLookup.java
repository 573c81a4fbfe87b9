package dev.tenon.operators.window;

import dev.tenon.operators.rows.RowJoiner;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.series.Series;
import dev.tenon.operators.timeline.Lookup;
import dev.tenon.operators.timeline.store.Event;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Makes the result rows of a live window without aggregates. Each is valid until the next call. */
final class PairLookup implements Lookup {
  private final Pairing pairing;
  private final RowJoiner joiner;
  private final RowView leftRow;
  private final RowView rightRow;

  PairLookup(Pairing pairing) {
    this.pairing = pairing;
    this.joiner = new RowJoiner(pairing.layout());
    this.leftRow = new RowView(pairing.window().left().width());
    this.rightRow = new RowView(pairing.window().right().width());
  }

  BinaryRowData pair(Event left, Event right) {
    return joiner.join(left.row(leftRow), right.row(rightRow));
  }

  /** A row of either side, without the other's columns. */
  BinaryRowData alone(Event row) {
    return row.kind() == Event.Kind.ROW
        ? joiner.join(row.row(leftRow), null)
        : joiner.join(null, row.row(rightRow));
  }

  @Override
  public List<Event> deciding(Event left, Series<Event> rights) {
    return pairing.window().rowsOf(left, rights);
  }

  @Override
  public List<byte[]> results(Event left, Series<Event> rights) {
    List<Event> partners = deciding(left, rights);
    if (pairing.standsAlone(!partners.isEmpty())) {
      return List.of(Rows.bytes(alone(left)));
    }
    return pairing.how().hasRightColumns()
        ? partners.stream().map(right -> Rows.bytes(pair(left, right))).toList()
        : List.of();
  }
}
