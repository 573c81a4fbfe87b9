package dev.tenon.jobs.plan;

import dev.tenon.jobs.connector.BatchReader;
import dev.tenon.jobs.connector.BatchReader.Parts;
import dev.tenon.jobs.connector.BatchScope;
import dev.tenon.jobs.connector.ColumnDemand;
import dev.tenon.jobs.connector.CountRows;
import dev.tenon.jobs.connector.PlannedInput;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.expression.ExpressionCompiler;
import dev.tenon.jobs.sql.expression.RowTransform;
import dev.tenon.jobs.sql.expression.StepScan;
import dev.tenon.jobs.sql.expression.TransformBlocks;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.plan.BatchContext;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.Typing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Builds the part of a job that makes tables which end. */
public final class BatchPlanner implements BatchScope, AutoCloseable {
  /** A table, and whether every version of each key is wanted. */
  private record Reading(String table, boolean versions) {}

  private final Pipeline pipeline;
  private final Terminal terminal;
  private final ExpressionCompiler compiler = new ExpressionCompiler();
  private final List<PlannedInput> inputs = new ArrayList<>();
  private final Map<Reading, BatchTable> tables = new HashMap<>();
  private final Map<String, TablePlan> plans = new LinkedHashMap<>();
  private final List<String> remarks = new ArrayList<>();
  private final Set<String> warnings = new HashSet<>();
  private final Map<String, Integer> consumers = new HashMap<>();
  private final BatchSources sources;
  private final ColumnDemand demand;
  private StreamExecutionEnvironment env;
  private Set<WrongGuess.Guess> guesses = Set.of();
  private boolean dryRun;

  /**
   * @param wanted the tables that will be asked for, and how much all their columns need types
   */
  public BatchPlanner(
      Pipeline pipeline,
      StreamExecutionEnvironment env,
      Terminal terminal,
      Map<String, Typing> wanted) {
    this.pipeline = pipeline;
    this.env = env;
    this.terminal = terminal;
    List<TableDefinition> needed = pipeline.withInputs(wanted.keySet());
    Stream.concat(
            wanted.keySet().stream(),
            needed.stream().flatMap(table -> table.step().inputs().stream()))
        .forEach(input -> consumers.merge(input, 1, Integer::sum));
    this.sources = new BatchSources(this);
    try {
      sources.open(needed, wanted.keySet());
      this.demand =
          new ColumnDemand(
              pipeline, needed, wanted, table -> sources.reader(table).untypedSchemas(table));
    } catch (RuntimeException e) {
      sources.close();
      throw e;
    }
  }

  @Override
  public Pipeline pipeline() {
    return pipeline;
  }

  @Override
  public Terminal terminal() {
    return terminal;
  }

  @Override
  public StreamExecutionEnvironment env() {
    return env;
  }

  @Override
  public ColumnNeeds needs(String table) {
    return demand.needs(table);
  }

  @Override
  public boolean isDryRun() {
    return dryRun;
  }

  @Override
  public String addInput(TableSchema schema, BatchTable.Size size, Map<String, Object> details) {
    String countAs = "input-" + inputs.size();
    inputs.add(new PlannedInput(countAs, schema, size, details));
    return countAs;
  }

  public BatchSources sources() {
    return sources;
  }

  /**
   * Forgets what has been planned, to plan in another environment.
   *
   * @param allowed what the plan may take for granted; the caller then handles a {@link WrongGuess}
   */
  public void startOver(StreamExecutionEnvironment other, Set<WrongGuess.Guess> allowed) {
    env = other;
    guesses = Set.copyOf(allowed);
    tables.clear();
    plans.clear();
    remarks.clear();
    inputs.clear();
    sources.startOver(allowed.contains(WrongGuess.Guess.TEXT));
  }

  /** Asks no server, for a plan that is only looked at. */
  void beginDryRun() {
    dryRun = true;
  }

  /** What the tables planned so far read, in order. */
  public List<PlannedInput> inputs() {
    return inputs;
  }

  /** What the steps planned so far have to say in a summary. */
  public List<String> notes() {
    return remarks;
  }

  /** How the tables planned so far are made, each after its inputs. */
  public List<TablePlan> plans() {
    return List.copyOf(plans.values());
  }

  /** A table's rows; of a source with a key, the last of each. */
  public BatchTable table(String name) {
    return planned(new Reading(name, false));
  }

  /** Like {@link #table}, but a scan with a key keeps every row. */
  public BatchTable versions(String name) {
    return planned(
        new Reading(
            name,
            pipeline.table(name).step() instanceof Source source
                && source.isScan()
                && !source.key().isEmpty()));
  }

  private BatchTable planned(Reading reading) {
    BatchTable table = tables.get(reading);
    if (table == null) {
      TableDefinition definition = pipeline.table(reading.table);
      table = definition.blamed(() -> plan(definition, reading.versions));
      tables.put(reading, table);
    }
    return table;
  }

  private BatchTable plan(TableDefinition definition, boolean versions) {
    String name = definition.name();
    BatchForm form;
    if (definition.step() instanceof Step step) {
      form = step.batch(new StepContext(definition, step));
      sources.checkTimes(step);
    } else {
      form = sources.reader(definition).read(definition, versions);
    }
    form.remarks()
        .forEach(line -> remarks.add(definition.place().isEmpty() ? line : name + ": " + line));
    BatchTable table = form.table();
    if (definition.hasExpressions()) {
      RowTransform transform = new RowTransform(definition, table.schema(), compiler);
      table =
          TransformBlocks.apply(BatchInputs.of(table), Map.of(0, transform)).single(table.name());
    }
    plans.put(
        definition.name(), new TablePlan(definition.name(), table.schema(), form.description()));
    return table;
  }

  private final class StepContext implements BatchContext {
    private final TableDefinition table;
    private final Step step;

    StepContext(TableDefinition table, Step step) {
      this.table = table;
      this.step = step;
    }

    @Override
    public String name() {
      return table.name();
    }

    @Override
    public StreamExecutionEnvironment env() {
      return env;
    }

    @Override
    public BatchTable input(int index) {
      String input = step.inputs().get(index);
      BatchTable rows =
          step.reading() == Step.Reading.CURRENT_ROWS ? table(input) : versions(input);
      return step.unmatched() == Step.Unmatched.NONE || index > 1
          ? rows
          : CountRows.of(rows, index == 0 ? CountRows.left(name()) : CountRows.right(name()));
    }

    @Override
    public List<Scan> scans() {
      return guesses.contains(WrongGuess.Guess.ORDER) ? scansOf(step.inputs()) : List.of();
    }

    @Override
    public Optional<Scan> firstAsScan() {
      String first = step.inputs().get(0);
      // A scan has every version of a key.
      return pipeline.table(first).step() instanceof Source source && source.key().isEmpty()
          ? scansOf(List.of(first)).stream().findFirst()
          : Optional.empty();
    }

    private List<Scan> scansOf(List<String> names) {
      List<TableDefinition> read = names.stream().map(pipeline::table).toList();
      if (BatchSources.leadingScans(read) < read.size()
          || read.stream()
              .anyMatch(
                  input ->
                      !RowTransform.isRepeatable(input)
                          || consumers.getOrDefault(input.name(), 0) > 1)) {
        return List.of();
      }
      List<String> sides =
          step.unmatched() == Step.Unmatched.NONE
              ? List.of()
              : List.of(CountRows.left(name()), CountRows.right(name()));
      Parts<List<Scan>> found =
          sources
              .reader(read.get(0))
              .scans(read, step.reading())
              .orElse(new Parts<>(List.of(), List.of()));
      List<Scan> scans = new ArrayList<>();
      for (Scan scan : found.inputs()) {
        int index = scans.size();
        scans.add(
            new StepScan(
                scan,
                transform(found.parts().get(index).table(), scan.schema()),
                index < sides.size() ? sides.get(index) : null));
      }
      describe(found.parts(), scans.stream().map(Scan::input).toList());
      return scans;
    }

    @Override
    public BatchInputs inputs() {
      return many(step.inputs().stream().map(pipeline::table).toList());
    }

    @Override
    public String place() {
      return table.place();
    }

    @Override
    public void warn(String message) {
      if (warnings.add(message)) {
        terminal.warn(message);
      }
    }
  }

  /** Neighbouring scans become one source, in which each of their parts is an input. */
  private BatchInputs many(List<TableDefinition> all) {
    List<BatchInputs> groups = new ArrayList<>();
    for (List<TableDefinition> rest = all; !rest.isEmpty(); ) {
      int scans = BatchSources.leadingScans(rest);
      Optional<Parts<BatchInputs>> read =
          scans == 0
              ? Optional.empty()
              : sources.reader(rest.get(0)).readParts(rest.subList(0, scans));
      groups.add(
          read.isPresent()
              ? withExpressions(read.get())
              : BatchInputs.of(table(rest.get(0).name())));
      rest = rest.subList(read.isPresent() ? scans : 1, rest.size());
    }
    return BatchInputs.union(groups);
  }

  private BatchInputs withExpressions(Parts<BatchInputs> read) {
    Map<Integer, RowTransform> transforms = new HashMap<>();
    for (int i = 0; i < read.parts().size(); i++) {
      RowTransform transform =
          transform(read.parts().get(i).table(), read.inputs().inputs().get(i).schema());
      if (transform != null) {
        transforms.put(i, transform);
      }
    }
    BatchInputs computed = TransformBlocks.apply(read.inputs(), transforms);
    describe(read.parts(), computed.inputs());
    return computed;
  }

  private @Nullable RowTransform transform(TableDefinition table, TableSchema schema) {
    return table.hasExpressions()
        ? table.blamed(() -> new RowTransform(table, schema, compiler))
        : null;
  }

  private void describe(List<BatchReader.Part> parts, List<BatchInputs.Input> read) {
    Iterator<BatchInputs.Input> each = read.iterator();
    for (BatchReader.Part part : parts) {
      plans.putIfAbsent(
          part.shownAs(),
          new TablePlan(part.shownAs(), each.next().schema(), List.of(part.description())));
    }
  }

  @Override
  public void close() {
    sources.close();
  }
}
