package dev.tenon.jobs.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.read.PieceReader;
import dev.tenon.jobs.file.read.PieceSplit;
import dev.tenon.jobs.file.read.ScanPiece;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.text.Typing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileInputTest {
  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
  }

  private String filtered(String name, SourceFilter filter) throws IOException {
    return folder.read(
        new FileTable(
            name,
            folder.path.toString(),
            folder.options,
            List.of(),
            "ts",
            List.of(),
            null,
            filter,
            null),
        FileFormat.CSV);
  }

  @Test
  void takesPartsInPathOrderWithTheirFoldersLast() throws IOException {
    folder.write("t/at=09%3A30/n=2/b.csv", "X,id\nq,2\n");
    folder.write("t/at=09%3A30/n=1/a.jsonl", "{\"id\": 1, \"x\": \"p\"}\n");
    folder.write("t/at=10:00/n=__HIVE_DEFAULT_PARTITION__/c.tsv", "id\ty\n3\tr\n");
    folder.write("t/_SUCCESS", "");
    folder.write("t/.hidden/d.csv", "id\n9\n");
    assertThat(folder.read("t"))
        .isEqualTo("id,x,y,at,n\n1,p,,09:30,1\n2,q,,09:30,2\n3,,r,10:00,\n");
    assertThat(folder.schema("t").column(4).typeName()).isEqualTo("BIGINT");

    folder.write("t/README.md", "About");
    assertThatThrownBy(() -> folder.read("t"))
        .hasMessageContaining("cannot tell the format of t/README.md");
  }

  @Test
  void expandsAGlobUnlessAFileHasThatName() throws IOException {
    folder.write("in [1]/b.2024.csv", "id\n2\n");
    folder.write("in [1]/a.csv", "id\n1\n");
    folder.write("in [1]/deep/c.csv", "id\n3\n");
    assertThat(folder.read("in [1]/*.csv")).isEqualTo("id\n1\n2\n");
    assertThat(folder.read("**/[ac].csv")).isEqualTo("id\n1\n3\n");
    assertThat(
            FileInput.open(
                folder.table("in*/*.csv"), FileInput.Grouping.EACH_MATCH, folder.terminal))
        .extracting(input -> input.name() + " from " + input.label())
        .containsExactly("a from in [1]/a.csv", "b.2024 from in [1]/b.2024.csv");
    assertThat(folder.read(folder.write("in [1]/*.csv", "id\n4\n"))).isEqualTo("id\n4\n");
    assertThatThrownBy(() -> folder.read("*.tsv"))
        .hasMessage("cannot read *.tsv: no file matches it");
  }

  @Test
  void takesARangeOfRowsAcrossPiecesAndParts() throws IOException {
    folder.pieceBytes = 3;
    folder.write("t/a.csv", "ts\n0\n1\n\n2\n3\n");
    folder.write("t/b.csv", "ts\n4\n5\n6\n");
    assertThat(filtered("t", new SourceFilter(null, new SourceFilter.RowRange(2, 5), null)))
        .isEqualTo("ts\n2\n3\n4\n");
    assertThat(filtered("t", new SourceFilter(null, new SourceFilter.RowRange(7, 9), null)))
        .isEqualTo("ts\n");
    assertThat(
            filtered(
                "t",
                new SourceFilter(
                    new SourceFilter.TimeRange("3", null), new SourceFilter.RowRange(2, 6), "4.5")))
        .isEqualTo("ts\n3\n4\n");
  }

  @Test
  void includesBothEndsOfARangeOfTimes() throws IOException {
    folder.write(
        "t.csv",
        "ts,n\n2024-01-01T23:59:59.999999999Z,0\n2024-01-02T01:00:00+01:00,1\n,2\n2024-01-03T00:00:00Z,3\n2024-01-03T00:00:00.000000001Z,4\n");
    SourceFilter zoneless =
        new SourceFilter(new SourceFilter.TimeRange("2024-01-02", "2024-01-03"), null, null);
    assertThatThrownBy(() -> filtered("t.csv", zoneless))
        .hasMessageContainingAll("\"2024-01-02\"", "\"ts\"", "only one has a time zone");

    folder.flags("--timezone Europe/London");
    assertThat(filtered("t.csv", zoneless))
        .isEqualTo("ts,n\n2024-01-02T01:00:00+01:00,1\n2024-01-03T00:00:00Z,3\n");
  }

  @Test
  void resumesAPieceAfterTheRowsThatWereSent() throws IOException {
    FileInput input = folder.open(folder.table(folder.write("t.csv", "id\na\nb\nc\n")));
    ScanPiece piece =
        ScanPiece.plan(
                0,
                new FileScan(
                    input,
                    input.schema(name -> Typing.NEVER),
                    SourceFilter.NONE,
                    null,
                    List.of(),
                    "t"))
            .get(0);
    PieceSplit.Serializer stored = new PieceSplit.Serializer();
    try (PieceReader reader =
        new PieceReader(piece, stored.deserialize(1, stored.serialize(new PieceSplit(5, 2))))) {
      Block.Cursor rows = reader.next().cursor();
      assertThat(rows.next()).isTrue();
      assertThat(rows.row().getString(0)).hasToString("c");
      assertThat(rows.position()).containsExactly(0, 0, 5, 0, 0, 0, 0, 2);
      assertThat(rows.next()).isFalse();
    }
  }
}
