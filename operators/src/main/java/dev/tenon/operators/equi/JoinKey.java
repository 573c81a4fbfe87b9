package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.jspecify.annotations.Nullable;

/** The key of one side's rows. A row that can match nothing, for a null, gets an empty key. */
final class JoinKey implements RowKey {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final JoinSide side;
  private final KeyEncoder encoder;
  private final EquiJoin spec;

  private transient @Nullable Tally nulls;
  private transient @Nullable KeySample sample;

  JoinKey(String name, JoinSide side, KeyEncoder encoder, EquiJoin spec) {
    this.name = name;
    this.side = side;
    this.encoder = encoder;
    this.spec = spec;
  }

  @Override
  public void open(RuntimeContext context) {
    nulls = Tally.open(context, name, side.of(Tally.What.NULL_LEFT, Tally.What.NULL_RIGHT));
    sample = KeySample.open(context, side.of(KeySample.left(name), KeySample.right(name)));
  }

  @Override
  public int write(Block.Cursor row, KeyBuffer key) {
    if (!encoder.encode(row.row(), key) && !spec.nullsEqual()) {
      requireNonNull(nulls).add(1);
      key.clear();
      return ANYWHERE;
    }
    if (sample != null) {
      sample.add(encoder.describe(row.row()));
      sample = null;
    }
    return key.length();
  }

  @Override
  public Cargo cargo() {
    return side.shows(spec.how()) ? Cargo.POSITION_AND_ROW : Cargo.POSITION;
  }
}
