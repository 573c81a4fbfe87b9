package dev.tenon.jobs.plan;

import dev.tenon.jobs.file.ColumnBound;
import dev.tenon.jobs.file.FileInput;
import dev.tenon.jobs.file.FileScan;
import dev.tenon.jobs.file.FileSource;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.infer.EpochScan;
import dev.tenon.jobs.file.infer.NearMisses;
import dev.tenon.jobs.file.infer.OtherInputs;
import dev.tenon.jobs.pipeline.FileTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.ReadOptions;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.ExpressionCompiler;
import dev.tenon.jobs.sql.RowTransform;
import dev.tenon.jobs.sql.ScanHints;
import dev.tenon.jobs.sql.TransformBlocks;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Opens a pipeline's file tables, and plans the reading of any number of them as one source. */
final class FileTables implements AutoCloseable {
  private record Opened(String table, FileInput.Grouping grouping) {}

  private final Pipeline pipeline;
  private final Terminal terminal;
  private final ExpressionCompiler compiler;
  private final Map<Opened, List<FileInput>> opened = new LinkedHashMap<>();
  private final List<PlannedInput> planned;

  /**
   * The inputs that were offered to a step as scans, with the names under which they are counted.
   */
  private final Map<FileInput, String> offered = new HashMap<>();

  private final DateOrders dates = new DateOrders(opened.values());
  private @Nullable TypeDemand named;
  private boolean guessing;

  FileTables(
      Pipeline pipeline,
      Terminal terminal,
      ExpressionCompiler compiler,
      List<PlannedInput> planned) {
    this.pipeline = pipeline;
    this.terminal = terminal;
    this.compiler = compiler;
    this.planned = planned;
    List<TableDefinition> piped =
        pipeline.tables().values().stream()
            .filter(table -> table.step() instanceof FileTable file && file.path().equals("-"))
            .toList();
    if (piped.size() > 1) {
      throw new UserException("standard input can be read only once, but - is given twice")
          .at(piped.get(1).place());
    }
  }

  List<FileInput> open(String name, FileInput.Grouping grouping) {
    TableDefinition table = pipeline.table(name);
    FileTable file = (FileTable) table.step();
    // Anything but a glob is one input either way, and a pipe must not be opened twice.
    Opened key =
        new Opened(
            name, file.path().matches(".*[*?\\[{].*") ? grouping : FileInput.Grouping.ONE_TABLE);
    return opened.computeIfAbsent(
        key,
        absent -> table.blamed(() -> FileInput.open(file, key.grouping, terminal, others(name))));
  }

  private OtherInputs others(String table) {
    return new OtherInputs() {
      @Override
      public boolean meet(String column) {
        return named().needs(table).names(column);
      }

      @Override
      public @Nullable Boolean dayFirst(String column) {
        return dates.dayFirst(column);
      }
    };
  }

  private synchronized TypeDemand named() {
    if (named == null) {
      named =
          TypeDemand.of(
              pipeline,
              pipeline.tables().keySet().stream()
                  .collect(Collectors.toMap(name -> name, name -> ColumnNeeds.NONE)));
    }
    return named;
  }

  /** See {@link NearMisses}. The sides are places among the join's inputs. */
  Optional<String> nearMiss(Step join, int unmatched, int other) {
    try {
      return keys(join, unmatched)
          .flatMap(one -> keys(join, other).flatMap(two -> NearMisses.describe(one, two)));
    } catch (UserException changedSinceTheJobReadIt) {
      return Optional.empty();
    }
  }

  private Optional<NearMisses.Spellings> keys(Step join, int side) {
    TableDefinition table = pipeline.table(join.inputs().get(side));
    if (!(table.step() instanceof FileTable)
        || !table.select().stream().allMatch(item -> item.text().matches("[\\w*]+"))) {
      return Optional.empty();
    }
    FileInput input = open(table.name(), FileInput.Grouping.ONE_TABLE).get(0);
    ColumnNeeds needs = join.needs(ColumnNeeds.NONE, () -> ColumnNeeds.NONE).get(side);
    return Optional.of(
        NearMisses.read(
            input.label(),
            input.layout(),
            input.types(),
            column -> needs.typing(column) == Typing.ALWAYS));
  }

  /** Refuses a step whose times, read from files as plain numbers, count in different units. */
  void checkEpochs(Step step) {
    Map<String, ColumnNeeds> needs = new HashMap<>();
    Iterator<ColumnNeeds> each = step.needs(ColumnNeeds.NONE, () -> ColumnNeeds.NONE).iterator();
    step.inputs().forEach(input -> needs.merge(input, each.next(), ColumnNeeds::and));
    if (needs.values().stream().noneMatch(ColumnNeeds::hasTimes)) {
      return;
    }
    TypeDemand demand = TypeDemand.of(pipeline, needs);
    List<EpochScan.Finding> findings = new ArrayList<>();
    opened.forEach(
        (key, inputs) -> {
          for (FileInput input : inputs) {
            List<String> names = input.layout().names();
            IntStream.range(0, names.size())
                .filter(
                    column -> demand.needs(key.table).typing(names.get(column)) == Typing.AS_TIME)
                .forEach(column -> findings.addAll(input.types().epochs(column)));
          }
        });
    EpochScan.refuseMixed(findings);
  }

  /**
   * Reads the tables.
   *
   * @param computed whether their {@code where} and {@code select} apply as they are read
   */
  BatchInputs read(
      StreamExecutionEnvironment env,
      List<String> names,
      FileInput.Grouping grouping,
      TypeDemand demand,
      boolean computed) {
    Reading reading = plan(names, grouping, demand, computed);
    return TransformBlocks.apply(
        FileSource.read(env, reading.scans, reading.names), reading.transforms);
  }

  /**
   * Tables without expressions, for a step that reads them itself. They need not be used.
   *
   * @param arrivesAs a second name under which to count each of the first inputs
   */
  List<Scan> scans(
      List<String> names, FileInput.Grouping grouping, TypeDemand demand, List<String> arrivesAs) {
    Reading reading = plan(names, grouping, demand, false);
    List<Scan> scans = new ArrayList<>();
    for (FileScan scan : reading.scans) {
      int index = scans.size();
      offered.put(scan.input(), scan.countAs());
      scans.add(
          FileSource.scan(
              scan,
              reading.names.get(index),
              index < arrivesAs.size() ? arrivesAs.get(index) : null));
    }
    return scans;
  }

  private record Reading(
      List<FileScan> scans, List<String> names, Map<Integer, RowTransform> transforms) {}

  private Reading plan(
      List<String> names, FileInput.Grouping grouping, TypeDemand demand, boolean computed) {
    Limits.checkInputs(
        names.stream()
            .flatMap(name -> open(name, grouping).stream())
            .map(FileInput::label)
            .toList());
    Iterator<TableSchema> schemas = schemas(names, grouping, demand).iterator();
    List<FileScan> scans = new ArrayList<>();
    List<String> owners = new ArrayList<>();
    Map<Integer, RowTransform> transforms = new HashMap<>();
    for (String name : names) {
      TableDefinition table = pipeline.table(name);
      List<FileInput> inputs = open(name, grouping);
      for (FileInput input : inputs) {
        try {
          TableSchema schema = schemas.next();

          if (computed && table.hasExpressions()) {
            transforms.put(scans.size(), new RowTransform(table, schema, compiler));
          }
          scans.add(scan(table, input, schema, demand, computed));
          owners.add(inputs.size() == 1 && !table.place().isEmpty() ? name : input.label());
        } catch (UserException e) {
          throw e.at(table.place());
        }
      }
    }
    return new Reading(scans, distinctNames(scans, owners), transforms);
  }

  private FileScan scan(
      TableDefinition table,
      FileInput input,
      TableSchema schema,
      TypeDemand demand,
      boolean computed) {
    // Where a key's last row is taken first, no earlier one may stand in for it.
    List<ColumnBound> bounds =
        computed && table.where() != null ? ScanHints.bounds(table.where(), schema) : List.of();
    String countAs = offered.remove(input);
    if (countAs == null) {
      countAs = "input-" + planned.size();
      planned.add(new PlannedInput(countAs, schema, input.size(), input.report()));
    }
    Set<String> used =
        schema.names().stream()
            .filter(demand.needs(table.name())::uses)
            .collect(Collectors.toSet());
    return new FileScan(input, schema, ((FileTable) table.step()).filter(), used, bounds, countAs);
  }

  /** The greatest average size of a row in any input, in bytes. */
  long widestRows() {
    return opened.values().stream()
        .flatMap(List::stream)
        .map(FileInput::size)
        .mapToLong(size -> size.bytes() / Math.max(1, size.rows()))
        .max()
        .orElse(0);
  }

  boolean isGuessing() {
    return guessing;
  }

  /** Forgets what has been planned, but keeps the files open. */
  void startOver(boolean mayGuess) {
    guessing = false;
    opened.values().forEach(inputs -> inputs.forEach(input -> guessing |= input.guess(mayGuess)));
    offered.clear();
    planned.clear();
  }

  /** Finds the inputs' types, which takes a pass over each text file, on all cores. */
  private List<TableSchema> schemas(
      List<String> names, FileInput.Grouping grouping, TypeDemand demand) {
    List<Supplier<TableSchema>> scans = new ArrayList<>();
    for (String name : names) {
      for (FileInput input : open(name, grouping)) {
        scans.add(() -> pipeline.table(name).blamed(() -> input.schema(demand.of(name))));
      }
    }
    try {
      return InParallel.map(scans.size(), scan -> scans.get(scan).get());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Refuses a type or a new name for a column that none of the files has for which it is given. A
   * command gives them for several.
   */
  void checkDeclaredColumns() {
    checkGiven(
        "declare the type of",
        ReadOptions::types,
        (input, column) -> input.schema(name -> Typing.NEVER).find(column).isPresent());
    checkGiven("rename", ReadOptions::renames, FileInput::hasRenamed);
  }

  private void checkGiven(
      String action,
      Function<ReadOptions, Map<String, ?>> given,
      BiPredicate<FileInput, String> has) {
    record Given(String place, String column) {}
    Map<Given, List<FileInput>> sharing = new LinkedHashMap<>();
    opened.forEach(
        (key, inputs) -> {
          for (String column : given.apply(inputs.get(0).options()).keySet()) {
            sharing
                .computeIfAbsent(
                    new Given(pipeline.table(key.table).place(), column), none -> new ArrayList<>())
                .addAll(inputs);
          }
        });
    sharing.forEach(
        (what, inputs) -> {
          try {
            if (inputs.stream().noneMatch(input -> has.test(input, what.column))) {
              inputs.get(0).schema(name -> Typing.NEVER).position(what.column, action);
            }
          } catch (UserException e) {
            throw e.at(what.place);
          }
        });
  }

  /**
   * Different inputs whose files have one name go by their tables' names, or else by their paths.
   */
  private static List<String> distinctNames(List<FileScan> scans, List<String> fallbacks) {
    Map<String, Set<String>> uses = new HashMap<>();
    for (int i = 0; i < scans.size(); i++) {
      uses.computeIfAbsent(scans.get(i).input().name(), name -> new HashSet<>())
          .add(fallbacks.get(i));
    }
    List<String> names = new ArrayList<>();
    for (FileScan scan : scans) {
      String own = scan.input().name();
      names.add(uses.getOrDefault(own, Set.of()).size() > 1 ? fallbacks.get(names.size()) : own);
    }
    return names;
  }

  @Override
  public void close() {
    opened.values().forEach(inputs -> inputs.forEach(FileInput::close));
  }
}
