package dev.tenon.operators.session;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowWriter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;

/** Turns a joinable table's changes into changes of the {@link SharedView}'s right table. */
final class JoinableRows extends RichFlatMapFunction<Change, Change> {
  private static final long serialVersionUID = 1L;

  private final JoinableTable table;
  private transient RowWriter writer;

  JoinableRows(JoinableTable table) {
    this.table = table;
  }

  @Override
  public void open(OpenContext context) {
    writer = new RowWriter(SharedView.RIGHT);
  }

  @Override
  public void flatMap(Change change, Collector<Change> out) {
    if (change.kind() == Change.Kind.LOADED) {
      out.collect(change);
      return;
    }
    byte[] link = table.link(change);
    if (link != null) {
      writer.start();
      writer.setBytes(0, link, 0, link.length);
      writer.setBytes(1, change.row(), 0, change.row().length);
      out.collect(change.withRow(writer.toBytes()));
    }
  }
}
