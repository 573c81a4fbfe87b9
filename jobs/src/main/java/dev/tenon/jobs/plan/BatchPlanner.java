package dev.tenon.jobs.plan;

import dev.tenon.jobs.file.FileInput;
import dev.tenon.jobs.kafka.batch.TopicSnapshot;
import dev.tenon.jobs.pipeline.FileTable;
import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.ExpressionCompiler;
import dev.tenon.jobs.sql.RowTransform;
import dev.tenon.jobs.sql.TransformBlocks;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.LastVersions;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.plan.BatchContext;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.Typing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds the part of a job that makes tables which end. */
public final class BatchPlanner implements AutoCloseable {
  /** A table, and whether it is a file of which only the last row of each key is wanted. */
  private record Reading(String table, boolean lastPerKey) {}

  private static final long SMALL_BYTES = 1 << 20;

  /** How many times a row's size the buffers of one task may take between reader and writer. */
  private static final int COPIES_OF_A_ROW = 32;

  /** Each task holds a file and a few megabytes of buffers for each scan. */
  private static final long MOST_SCANS =
      Math.max(
          2,
          Math.min(256, Runtime.getRuntime().maxMemory() / (32 << 20))
              / Runtime.getRuntime().availableProcessors());

  private final Pipeline pipeline;

  private final Terminal terminal;
  private final ExpressionCompiler compiler = new ExpressionCompiler();
  private final List<PlannedInput> inputs = new ArrayList<>();
  private final Map<Reading, BatchTable> tables = new HashMap<>();
  private final Map<String, TablePlan> plans = new LinkedHashMap<>();
  private final List<String> remarks = new ArrayList<>();
  private final Set<String> warnings = new HashSet<>();
  private final FileTables files;
  private final TypeDemand demand;
  private final long sourceBytes;
  private final Map<String, Integer> readers = new HashMap<>();
  private StreamExecutionEnvironment env;
  private Set<WrongGuess.Guess> guesses = Set.of();
  private boolean asksBrokers = true;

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
    this.files = new FileTables(pipeline, terminal, compiler, inputs);
    try {
      List<TableDefinition> needed = pipeline.withInputs(wanted.keySet());
      Stream.concat(
              wanted.keySet().stream(),
              needed.stream().flatMap(table -> table.step().inputs().stream()))
          .forEach(input -> readers.merge(input, 1, Integer::sum));
      this.sourceBytes = openSources(needed, wanted.keySet());
      this.demand = new TypeDemand(pipeline, needed, wanted, this::untypedFiles);
    } catch (RuntimeException e) {
      files.close();
      throw e;
    }
  }

  /** Opens every file before any is scanned, so that a missing one is refused at once. */
  private long openSources(List<TableDefinition> needed, Collection<String> wanted) {
    Set<String> asOneTable = new HashSet<>(wanted);
    needed.stream()
        .map(TableDefinition::step)
        .filter(node -> node instanceof Step step && step.reading() != Step.Reading.EACH_FILE)
        .forEach(step -> asOneTable.addAll(step.inputs()));
    BatchTable.Size size = new BatchTable.Size(0, 0);
    for (TableDefinition table : needed) {
      if (table.step() instanceof FileTable) {
        boolean each = isScan(table) && !asOneTable.contains(table.name());
        size =
            files
                .open(
                    table.name(),
                    each ? FileInput.Grouping.EACH_MATCH : FileInput.Grouping.ONE_TABLE)
                .stream()
                .map(FileInput::size)
                .reduce(size, BatchTable.Size::plus);
      } else if (table.step() instanceof Source) {
        size = BatchTable.Size.UNKNOWN;
      }
    }
    files.checkDeclaredColumns();
    return size.bytes();
  }

  /**
   * Forgets what has been planned, to plan in another environment. The files stay open, since a
   * pipe can be read only once.
   *
   * @param allowed what the plan may take for granted; the caller then handles a {@link WrongGuess}
   */
  public void startOver(StreamExecutionEnvironment other, Set<WrongGuess.Guess> allowed) {
    env = other;
    guesses = Set.copyOf(allowed);
    tables.clear();
    plans.clear();
    remarks.clear();
    files.startOver(allowed.contains(WrongGuess.Guess.TEXT));
  }

  /** Plans topics as if they were empty, for a plan that is only looked at. */
  void leaveBrokersAlone() {
    asksBrokers = false;
  }

  /**
   * Whether the job reads so little that starting more tasks, or starting over, takes longer than
   * it saves.
   */
  private boolean isSmall() {
    return sourceBytes < SMALL_BYTES;
  }

  /**
   * How many tasks are worth starting and have room on the heap for the rows that they pass along.
   */
  public int mostTasks() {
    return isSmall()
        ? 1
        : (int)
            Math.max(
                1,
                Math.min(
                    Short.MAX_VALUE,
                    Runtime.getRuntime().maxMemory() / COPIES_OF_A_ROW / (files.widestRows() + 1)));
  }

  /** Whether the plan rests on {@link WrongGuess.Guess#TEXT}. */
  public boolean guessesText() {
    return files.isGuessing();
  }

  /** What a first plan may take for granted. */
  public Set<WrongGuess.Guess> worthGuessing() {
    return isSmall()
        ? EnumSet.noneOf(WrongGuess.Guess.class)
        : EnumSet.allOf(WrongGuess.Guess.class);
  }

  private List<TableSchema> untypedFiles(String table) {
    return files.open(table, FileInput.Grouping.EACH_MATCH).stream()
        .map(file -> file.schema(column -> Typing.NEVER))
        .toList();
  }

  /** The files and topics that the tables planned so far read, in order. */
  public List<PlannedInput> inputs() {
    return inputs;
  }

  /** What the steps planned so far have to say in a summary. */
  public List<String> notes() {
    return remarks;
  }

  /**
   * A warning, if a key of one of a join's files fails to match another's only for its spelling.
   */
  public Optional<String> nearMiss(Step join, int unmatched, int other) {
    return files.nearMiss(join, unmatched, other);
  }

  /** How the tables planned so far are made, each after its inputs. */
  public List<TablePlan> plans() {
    return List.copyOf(plans.values());
  }

  /** A table's rows. A file with a key has the last of each key, as a topic with that key would. */
  public BatchTable table(String name) {
    return planned(
        new Reading(
            name, pipeline.table(name).step() instanceof FileTable file && !file.key().isEmpty()));
  }

  /**
   * Like {@link #table}, but a file with a key keeps every row, unless it is taken as of a time.
   */
  public BatchTable versions(String name) {
    return isScan(pipeline.table(name)) ? planned(new Reading(name, false)) : table(name);
  }

  private BatchTable planned(Reading reading) {
    BatchTable table = tables.get(reading);
    if (table == null) {
      TableDefinition definition = pipeline.table(reading.table);
      table = definition.blamed(() -> plan(definition, reading.lastPerKey));
      tables.put(reading, table);
    }
    return table;
  }

  private BatchTable plan(TableDefinition definition, boolean lastPerKey) {
    String name = definition.name();
    List<String> notes = new ArrayList<>();
    BatchTable table;
    boolean computed = false;
    if (definition.step() instanceof FileTable file) {
      computed = !lastPerKey;
      table =
          files
              .read(env, List.of(name), FileInput.Grouping.ONE_TABLE, demand, computed)
              .single(name);
      notes.add(
          describe(file, table.size())
              + (lastPerKey ? "; the last of each key, spilling to disk" : ""));
      table = lastPerKey ? LastVersions.perKey(name, table) : table;
    } else if (definition.step() instanceof KafkaTable topic) {
      notes.add("read from topic %s as of %s".formatted(topic.topic(), topic.filter().asOf()));
      table = read(name, topic);
    } else {
      Step step = (Step) definition.step();
      BatchForm form = step.batch(new StepContext(definition, step));
      files.checkEpochs(step);
      form.remarks()
          .forEach(line -> remarks.add(definition.place().isEmpty() ? line : name + ": " + line));
      notes.addAll(form.description());
      table = form.table();
    }
    if (definition.hasExpressions() && !computed) {
      RowTransform transform = new RowTransform(definition, table.schema(), compiler);
      table =
          TransformBlocks.apply(BatchInputs.of(table), Map.of(0, transform)).single(table.name());
    }
    plans.put(definition.name(), new TablePlan(definition.name(), table.schema(), notes));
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
      List<String> names = step.inputs();
      FileInput.Grouping grouping =
          step.reading() == Step.Reading.EACH_FILE
              ? FileInput.Grouping.EACH_MATCH
              : FileInput.Grouping.ONE_TABLE;
      if (!guesses.contains(WrongGuess.Guess.ORDER)
          || !names.stream()
              .map(pipeline::table)
              .allMatch(
                  input ->
                      isScan(input)
                          && !input.hasExpressions()
                          && readers.getOrDefault(input.name(), 0) == 1)
          || names.stream().mapToInt(name -> files.open(name, grouping).size()).sum()
              > MOST_SCANS) {
        return List.of();
      }
      List<String> sides =
          step.unmatched() == Step.Unmatched.NONE
              ? List.of()
              : List.of(CountRows.left(name()), CountRows.right(name()));
      List<Scan> scans = files.scans(names, grouping, demand, sides);
      describe(names, grouping, scans.stream().map(Scan::input).toList());
      return scans;
    }

    @Override
    public BatchInputs inputs() {
      return many(step.inputs());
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

  private BatchTable read(String name, KafkaTable topic) {
    TopicSnapshot snapshot =
        asksBrokers
            ? TopicSnapshot.open(name, topic, pipeline.live())
            : TopicSnapshot.unopened(name, topic, pipeline.live());
    String countAs = "input-" + inputs.size();
    BatchTable table = snapshot.read(env, countAs);
    inputs.add(new PlannedInput(countAs, table.schema(), table.size(), snapshot.report()));
    return table;
  }

  /** Neighbouring file tables become one source, in which each match of a glob is an input. */
  private BatchInputs many(List<String> names) {
    List<BatchInputs> groups = new ArrayList<>();
    for (int start = 0, end; start < names.size(); start = end) {
      end = start;
      while (end < names.size() && isScan(pipeline.table(names.get(end)))) {
        end++;
      }
      if (end == start) {
        groups.add(BatchInputs.of(table(names.get(end++))));
        continue;
      }
      BatchInputs read =
          files.read(
              env,
              names.subList(start, end),
              FileInput.Grouping.EACH_MATCH,
              demand,
              /* computed= */ true);
      describe(names.subList(start, end), FileInput.Grouping.EACH_MATCH, read.inputs());
      groups.add(read);
    }
    return BatchInputs.union(groups);
  }

  private void describe(
      List<String> names, FileInput.Grouping grouping, List<BatchInputs.Input> read) {
    Iterator<BatchInputs.Input> each = read.iterator();
    for (String name : names) {
      for (FileInput file : files.open(name, grouping)) {
        BatchInputs.Input input = each.next();
        String shown = files.open(name, grouping).size() == 1 ? name : file.label();
        plans.putIfAbsent(
            shown,
            new TablePlan(
                shown,
                input.schema(),
                List.of(describe((FileTable) pipeline.table(name).step(), input.size()))));
      }
    }
  }

  /** Whether a table's versions are made, expressions and all, as its files are read. */
  private static boolean isScan(TableDefinition table) {
    return table.step() instanceof FileTable file
        && (file.key().isEmpty() || file.filter().asOf() == null);
  }

  private static String describe(FileTable file, BatchTable.Size size) {
    return String.format(
        Locale.ROOT,
        "read from %s, about %,d row%s",
        file.path(),
        size.rows(),
        size.rows() == 1 ? "" : "s");
  }

  @Override
  public void close() {
    files.close();
  }
}
