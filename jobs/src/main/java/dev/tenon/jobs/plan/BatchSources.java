package dev.tenon.jobs.plan;

import dev.tenon.jobs.connector.BatchReader;
import dev.tenon.jobs.connector.BatchScope;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.pipeline.syntax.Connectors;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.plan.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The readers of a batch job's sources, and what their size allows the job. */
public final class BatchSources implements AutoCloseable {
  /** Below it, starting more tasks, or starting over, takes longer than it saves. */
  private static final long SMALL_BYTES = 1 << 20;

  /** How many times a row's size the buffers of one task may take between reader and writer. */
  private static final int COPIES_OF_A_ROW = 32;

  private final BatchScope scope;
  private final Map<String, BatchReader> readers = new LinkedHashMap<>();
  private boolean small = true;
  private boolean guessesText;

  BatchSources(BatchScope scope) {
    this.scope = scope;
  }

  /** Opens every source before any is scanned, so that a missing one is refused at once. */
  void open(List<TableDefinition> tables, Collection<String> wanted) {
    Set<String> split = new HashSet<>();
    Map<BatchReader, List<TableDefinition>> byReader = new LinkedHashMap<>();
    for (TableDefinition table : tables) {
      if (table.step() instanceof Source source) {
        byReader.computeIfAbsent(reader(table), none -> new ArrayList<>()).add(table);
        if (source.isScan() && !wanted.contains(table.name())) {
          split.add(table.name());
        }
      } else if (table.step() instanceof Step step && step.reading() != Step.Reading.EACH_FILE) {
        step.inputs().forEach(split::remove);
      }
    }
    byReader.forEach((reader, own) -> small &= reader.open(own, split).bytes() < SMALL_BYTES);
  }

  BatchReader reader(TableDefinition source) {
    return readers.computeIfAbsent(
        ((Source) source.step()).connector(), name -> Connectors.named(name).batchReader(scope));
  }

  /** How many of some tables, from the first, are scans of one connector. */
  static int leadingScans(List<TableDefinition> tables) {
    return (int)
        tables.stream()
            .takeWhile(
                table ->
                    table.step() instanceof Source source
                        && source.isScan()
                        && source.connector().equals(((Source) tables.get(0).step()).connector()))
            .count();
  }

  void checkTimes(Step step) {
    readers.values().forEach(reader -> reader.checkTimes(step));
  }

  void startOver(boolean mayGuess) {
    guessesText = false;
    readers.values().forEach(reader -> guessesText |= reader.startOver(mayGuess));
  }

  /** Whether the plan rests on {@link WrongGuess.Guess#TEXT}. */
  public boolean guessesText() {
    return guessesText;
  }

  /** What a first plan may take for granted. A wrong guess must leave no trace in an output. */
  public Set<WrongGuess.Guess> worthGuessing() {
    return small
            || !Cluster.allowsAnotherJob()
            || !scope.pipeline().outputs().stream().allMatch(Output::isAtomic)
        ? EnumSet.noneOf(WrongGuess.Guess.class)
        : EnumSet.allOf(WrongGuess.Guess.class);
  }

  /**
   * How many tasks are worth starting and have room on the heap for the rows that they pass along.
   */
  public int mostTasks() {
    long widest = readers.values().stream().mapToLong(BatchReader::widestRows).max().orElse(0);
    long fitting = HeapBudget.part(COPIES_OF_A_ROW) / (widest + 1);
    return small ? 1 : (int) Math.max(1, Math.min(Short.MAX_VALUE, fitting));
  }

  /** See {@link BatchReader#nearMiss}. */
  public Optional<String> nearMiss(Step join, int unmatched, int other) {
    return readers.values().stream()
        .flatMap(reader -> reader.nearMiss(join, unmatched, other).stream())
        .findFirst();
  }

  @Override
  public void close() {
    readers.values().forEach(BatchReader::close);
  }
}
