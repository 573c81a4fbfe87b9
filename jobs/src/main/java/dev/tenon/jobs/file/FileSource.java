package dev.tenon.jobs.file;

import dev.tenon.jobs.file.PieceSourceReader.Counted;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.rows.Tally;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** Reads any number of inputs with one Flink source. */
public final class FileSource {
  private FileSource() {}

  public static BatchInputs read(StreamExecutionEnvironment env, List<FileScan> scans) {
    List<ScanPiece> pieces = new ArrayList<>();
    List<BatchInputs.Input> inputs = new ArrayList<>();
    for (FileScan scan : scans) {
      pieces.addAll(ScanPiece.plan(inputs.size(), scan));
      inputs.add(new BatchInputs.Input(scan.input().name(), scan.schema(), size(scan)));
    }
    String name = scans.size() == 1 ? scans.get(0).countAs() : scans.size() + " inputs";
    return new BatchInputs(
        inputs,
        env.fromSource(
                new Pieces(pieces), WatermarkStrategy.noWatermarks(), "read " + name, Counted.TYPE)
            .flatMap(new Counting(scans.stream().map(FileScan::countAs).toList()), RowBlock.TYPE)
            .name("count"),
        true);
  }

  private static BatchTable.Size size(FileScan scan) {
    BatchTable.Size whole = scan.input().size();
    SourceFilter.RowRange range = scan.filter().rowRange();
    long rows = range == null ? whole.rows() : Math.min(whole.rows(), range.end() - range.start());
    return rows == whole.rows()
        ? whole
        : new BatchTable.Size(rows, rows * (whole.bytes() / whole.rows()));
  }

  private record Pieces(List<ScanPiece> pieces)
      implements Source<Counted, PieceSplit, List<PieceSplit>> {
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
  }

  private static final class Counting extends RichFlatMapFunction<Counted, RowBlock> {
    private static final long serialVersionUID = 1L;

    private final List<String> tables;
    private final Map<String, Tally> tallies = new HashMap<>();

    Counting(List<String> tables) {
      this.tables = tables;
    }

    @Override
    public void flatMap(Counted counted, Collector<RowBlock> out) {
      RowBlock block = counted.block();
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
        tallies
            .computeIfAbsent(what.of(table), name -> Tally.open(getRuntimeContext(), table, what))
            .add(count);
      }
    }
  }
}
