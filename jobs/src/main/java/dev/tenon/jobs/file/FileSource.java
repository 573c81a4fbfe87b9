package dev.tenon.jobs.file;

import dev.tenon.jobs.file.read.PieceScan;
import dev.tenon.jobs.file.read.PieceSource;
import dev.tenon.jobs.file.read.ScanPiece;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Reads any number of inputs with one Flink source. */
public final class FileSource {
  private FileSource() {}

  public static BatchInputs read(StreamExecutionEnvironment env, List<FileScan> scans) {
    return read(env, scans, scans.stream().map(scan -> scan.input().name()).toList());
  }

  /** Takes the name that each input is to go by. */
  public static BatchInputs read(
      StreamExecutionEnvironment env, List<FileScan> scans, List<String> names) {
    List<ScanPiece> pieces = new ArrayList<>();
    List<BatchInputs.Input> inputs = new ArrayList<>();
    for (FileScan scan : scans) {
      pieces.addAll(ScanPiece.plan(inputs.size(), scan));
      inputs.add(new BatchInputs.Input(names.get(inputs.size()), scan.schema(), size(scan)));
    }
    String name = scans.size() == 1 ? scans.get(0).countAs() : scans.size() + " inputs";
    return new BatchInputs(
        inputs,
        PieceSource.read(env, name, pieces, scans.stream().map(FileScan::countAs).toList()),
        true);
  }

  /** One input for a step to read itself. */
  public static Scan scan(FileScan scan, String name) {
    return new PieceScan(
        new BatchInputs.Input(name, scan.schema(), size(scan)),
        ScanPiece.plan(0, scan),
        scan.countAs());
  }

  /** How much of its input a scan reads. */
  public static BatchTable.Size size(FileScan scan) {
    BatchTable.Size whole = scan.input().size();
    SourceFilter.RowRange range = scan.filter().rowRange();
    long rows = range == null ? whole.rows() : Math.min(whole.rows(), range.end() - range.start());
    return rows == whole.rows()
        ? whole
        : new BatchTable.Size(rows, rows * (whole.bytes() / whole.rows()));
  }
}
