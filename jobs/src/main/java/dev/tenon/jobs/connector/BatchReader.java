package dev.tenon.jobs.connector;

import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Adds one connector's tables to a batch job, without their {@code where} and {@code select}. Only
 * {@link #read} is required; the rest is for tables that are {@linkplain Source#isScan scans} or
 * text.
 */
public interface BatchReader extends AutoCloseable {
  /**
   * One of the inputs that a table stands for, such as a match of a glob.
   *
   * @param shownAs its name in a plan
   */
  record Part(TableDefinition table, String shownAs, String description) {}

  /** Some inputs, and the part that each of them is, in the same order. */
  record Parts<T>(T inputs, List<Part> parts) {}

  /**
   * A table's rows. With a key, that is the last of each, unless the versions of a scan are asked
   * for.
   */
  BatchForm read(TableDefinition table, boolean versions);

  /**
   * Refuses what it can of all its tables before any is read, and returns their size together.
   *
   * @param split the names of those that are only read part by part
   */
  default BatchTable.Size open(List<TableDefinition> tables, Set<String> split) {
    return BatchTable.Size.UNKNOWN;
  }

  /** All parts of some scans, as one source. */
  default Optional<Parts<BatchInputs>> readParts(List<TableDefinition> tables) {
    return Optional.empty();
  }

  /** Some scans for a step to read itself, if they are few enough. They need not be used. */
  default Optional<Parts<List<Scan>>> scans(List<TableDefinition> tables, Step.Reading reading) {
    return Optional.empty();
  }

  /** The schemas of a table's parts before the type of any text is inferred. */
  default List<TableSchema> untypedSchemas(TableDefinition table) {
    return List.of();
  }

  /** Refuses a step that compares times which its tables only seem to count alike. */
  default void checkTimes(Step step) {}

  /**
   * A warning, if a key of one of a join's inputs fails to match another's only for its spelling.
   */
  default Optional<String> nearMiss(Step join, int unmatched, int other) {
    return Optional.empty();
  }

  /** The greatest average size of a row in any table, in bytes; 0 if it is not known. */
  default long widestRows() {
    return 0;
  }

  /** Forgets what has been planned, and returns whether the next plan will guess at types. */
  default boolean startOver(boolean mayGuess) {
    return false;
  }

  @Override
  default void close() {}
}
