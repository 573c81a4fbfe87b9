package dev.tenon.operators.series;

import dev.tenon.operators.batch.block.PackedRows;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * What every join in time knows of its two tables: their keys, and where their rows are in time.
 */
public record TimeJoin(TimeAxis axis, Input left, Input right) implements Serializable {
  /** The sides, in the order in which rows of one time are taken. */
  public enum Side {
    RIGHT,
    LEFT
  }

  /** How the rows of one side are read. */
  public record Input(TableSchema schema, KeyEncoder key, PointReader time)
      implements Serializable {
    /** The key and time of a row that has them, as a message shows them. */
    public String describe(ColumnBatch batch, int index) {
      BinaryRowData row = new PackedRows(batch.slice(index, index + 1)).row(0);
      return (key.positions().length == 0 ? "" : key.describe(row) + " at ") + time.text(row);
    }
  }

  /**
   * Refuses columns that are missing or cannot be compared.
   *
   * @param more other columns to measure on the axis, which are its sources from 2 on
   */
  public static TimeJoin of(
      TableSchema left, TableSchema right, JoinColumns columns, List<ColumnRef> more) {
    List<List<ColumnRef>> sources = new ArrayList<>();
    sources.add(TimeAxis.source(left, columns.leftOn(), "join on"));
    sources.add(TimeAxis.source(right, columns.rightOn(), "join on"));
    more.forEach(column -> sources.add(List.of(column)));
    TimeAxis axis = new TimeAxis(sources, columns.zone());
    List<KeyEncoder> keys =
        KeyEncoder.matching(
            List.of(left, right),
            List.of(
                left.positions(columns.leftBy(), "match by"),
                right.positions(columns.rightBy(), "match by")),
            columns.zone());
    return new TimeJoin(
        axis,
        new Input(left, keys.get(0), axis.reader(0)),
        new Input(right, keys.get(1), axis.reader(1)));
  }

  /** The same join, with the right's rows at other points. */
  public TimeJoin withRightAt(PointReader time) {
    return new TimeJoin(axis, left, new Input(right.schema, right.key, time));
  }

  /** A result's schema with the left's event time. */
  public TableSchema withLeftTime(TableSchema result) {
    String time = left.schema.time();
    return time == null ? result : result.withTime(time);
  }

  /** Adds what a live join's state depends on. */
  public static void identify(JoinColumns columns, String prefix, StoredIdentity identity) {
    identity.add(prefix + "left-on", String.join(", ", columns.leftOn()));
    identity.add(prefix + "right-on", String.join(", ", columns.rightOn()));
    identity.add(prefix + "left-by", columns.leftBy());
    identity.add(prefix + "right-by", columns.rightBy());
  }
}
