package dev.tenon.operators.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.TableSchema;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A scan of rows that are written as for {@link BatchJob}. They stay in this process until it is
 * closed.
 */
public record ListScan(UUID id, BatchInputs.Input input, int pieceBlocks)
    implements Scan, AutoCloseable {
  private static final Map<UUID, List<Block>> BLOCKS = new ConcurrentHashMap<>();

  public static ListScan of(
      String label, String header, List<String> rows, int blockRows, int pieceBlocks) {
    TableSchema schema =
        BatchJob.schema(label, header, rows.subList(0, Math.min(rows.size(), 5000)));
    return of(schema, BatchJob.blocks(schema, rows, blockRows), pieceBlocks);
  }

  /** A scan of rows that are written as for {@link TimeTables}, in small pieces. */
  public static ListScan typed(TableSchema schema, List<String> rows) {
    return of(schema, TimeTables.blocks(schema, rows, 7), 2);
  }

  private static ListScan of(TableSchema schema, List<Block> blocks, int pieceBlocks) {
    long rows = blocks.stream().mapToLong(Block::rowCount).sum();
    ListScan scan =
        new ListScan(
            UUID.randomUUID(),
            new BatchInputs.Input(schema.label(), schema, new BatchTable.Size(rows, 20 * rows)),
            pieceBlocks);
    BLOCKS.put(scan.id, blocks);
    return scan;
  }

  @Override
  public int pieceCount() {
    return (BLOCKS.get(id).size() + pieceBlocks - 1) / pieceBlocks;
  }

  @Override
  public Scan.Reader open(int piece) {
    List<Block> blocks =
        BLOCKS.get(id).stream().skip((long) piece * pieceBlocks).limit(pieceBlocks).toList();
    Iterator<Block> each = blocks.iterator();
    return new Scan.Reader() {
      @Override
      public Block next() {
        return each.hasNext() ? each.next() : null;
      }

      @Override
      public void count(Tallies tallies) {
        assertThat(each).isExhausted();
        tallies.add(
            input.name(), Tally.What.ROWS_IN, blocks.stream().mapToLong(Block::rowCount).sum());
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {
    BLOCKS.remove(id);
  }
}
