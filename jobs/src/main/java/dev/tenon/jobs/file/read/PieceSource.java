package dev.tenon.jobs.file.read;

import dev.tenon.jobs.file.read.PieceSourceReader.Counted;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** The Flink source that reads a fixed list of pieces. */
public record PieceSource(List<ScanPiece> pieces)
    implements Source<Counted, PieceSplit, List<PieceSplit>> {
  /** The rows of the pieces. Each input's are counted under its entry in {@code tables}. */
  public static DataStream<Block> read(
      StreamExecutionEnvironment env, String name, List<ScanPiece> pieces, List<String> tables) {
    return env.fromSource(
            new PieceSource(pieces), WatermarkStrategy.noWatermarks(), "read " + name, Counted.TYPE)
        .flatMap(new Counting(tables), Block.TYPE)
        .name("count");
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<Counted, PieceSplit> createReader(SourceReaderContext context) {
    return new PieceSourceReader(context, pieces);
  }

  @Override
  public SplitEnumerator<PieceSplit, List<PieceSplit>> createEnumerator(
      SplitEnumeratorContext<PieceSplit> context) {
    return new PieceEnumerator(
        context,
        IntStream.range(0, pieces.size()).mapToObj(piece -> new PieceSplit(piece, 0)).toList());
  }

  @Override
  public SplitEnumerator<PieceSplit, List<PieceSplit>> restoreEnumerator(
      SplitEnumeratorContext<PieceSplit> context, List<PieceSplit> waiting) {
    return new PieceEnumerator(context, waiting);
  }

  @Override
  public SimpleVersionedSerializer<PieceSplit> getSplitSerializer() {
    return new PieceSplit.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<List<PieceSplit>> getEnumeratorCheckpointSerializer() {
    return new PieceSplit.ListSerializer();
  }

  private static final class Counting extends RichFlatMapFunction<Counted, Block> {
    private static final long serialVersionUID = 1L;

    private final List<String> tables;

    private transient Tallies tallies;

    Counting(List<String> tables) {
      this.tables = tables;
    }

    @Override
    public void open(OpenContext context) {
      tallies = new Tallies(getRuntimeContext());
    }

    @Override
    public void flatMap(Counted counted, Collector<Block> out) {
      Block block = counted.block();
      String table = tables.get(block.input());
      add(table, Tally.What.ROWS_IN, block.rowCount());
      add(table, Tally.What.SKIPPED, counted.skipped());
      add(table, Tally.What.PADDED, counted.padded());
      if (block.rowCount() > 0) {
        out.collect(block);
      }
    }

    private void add(String table, Tally.What what, long count) {
      if (count > 0 || what == Tally.What.ROWS_IN) {
        tallies.add(table, what, count);
      }
    }
  }
}
