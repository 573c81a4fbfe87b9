package dev.tenon.jobs.file.connector;

import dev.tenon.jobs.connector.BatchReader;
import dev.tenon.jobs.connector.BatchScope;
import dev.tenon.jobs.connector.ColumnDemand;
import dev.tenon.jobs.file.ColumnBound;
import dev.tenon.jobs.file.FileInput;
import dev.tenon.jobs.file.FileInput.Grouping;
import dev.tenon.jobs.file.FileScan;
import dev.tenon.jobs.file.FileSource;
import dev.tenon.jobs.file.ScanHints;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.infer.EpochScan;
import dev.tenon.jobs.file.infer.NearMisses;
import dev.tenon.jobs.file.infer.OtherInputs;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.sort.LastVersions;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.plan.BatchForm;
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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Opens a pipeline's file tables, and plans the reading of any number of them as one source. */
final class FileBatchReader implements BatchReader {
  /** Each task holds a file and a few megabytes of buffers for each scan. */
  private static final long MOST_SCANS =
      Math.max(2, Math.min(128, HeapBudget.partPerTask(1) / (32 << 20)));

  private record Opened(String table, Grouping grouping) {}

  private final BatchScope scope;
  private final Pipeline pipeline;
  private final Map<Opened, List<FileInput>> opened = new LinkedHashMap<>();

  /**
   * The inputs that were offered to a step as scans, with the names under which they are counted.
   */
  private final Map<FileInput, String> offered = new HashMap<>();

  private final DateOrders dates = new DateOrders(opened.values());
  private @Nullable ColumnDemand named;

  FileBatchReader(BatchScope scope) {
    this.scope = scope;
    this.pipeline = scope.pipeline();
    List<TableDefinition> piped =
        pipeline.tables().values().stream()
            .filter(table -> table.step() instanceof FileTable file && file.path().equals("-"))
            .toList();
    if (piped.size() > 1) {
      throw new UserException("standard input can be read only once, but - is given twice")
          .at(piped.get(1).place());
    }
  }

  @Override
  public BatchTable.Size open(List<TableDefinition> tables, Set<String> split) {
    BatchTable.Size size = new BatchTable.Size(0, 0);
    for (TableDefinition table : tables) {
      for (FileInput input :
          open(
              table.name(),
              split.contains(table.name()) ? Grouping.EACH_MATCH : Grouping.ONE_TABLE)) {
        size = size.plus(input.size());
      }
    }
    checkGiven(
        "declare the type of",
        ReadOptions::types,
        (input, column) -> input.schema(name -> Typing.NEVER).find(column).isPresent());
    checkGiven("rename", ReadOptions::renames, FileInput::hasRenamed);
    return size;
  }

  private List<FileInput> open(String name, Grouping grouping) {
    TableDefinition table = pipeline.table(name);
    FileTable file = (FileTable) table.step();
    // Anything but a glob is one input either way, and a pipe must not be opened twice.
    Opened key =
        new Opened(name, file.path().matches(".*[*?\\[{].*") ? grouping : Grouping.ONE_TABLE);
    return opened.computeIfAbsent(
        key,
        absent ->
            table.blamed(() -> FileInput.open(file, key.grouping, scope.terminal(), others(name))));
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

  private synchronized ColumnDemand named() {
    if (named == null) {
      named =
          ColumnDemand.of(
              pipeline,
              pipeline.tables().keySet().stream()
                  .collect(Collectors.toMap(name -> name, name -> ColumnNeeds.NONE)));
    }
    return named;
  }

  @Override
  public Optional<String> nearMiss(Step join, int unmatched, int other) {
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
    FileInput input = open(table.name(), Grouping.ONE_TABLE).get(0);
    ColumnNeeds needs = join.needs(ColumnNeeds.NONE, () -> ColumnNeeds.NONE).get(side);
    return Optional.of(
        NearMisses.read(
            input.label(),
            input.layout(),
            input.types(),
            column -> needs.typing(column) == Typing.ALWAYS));
  }

  /** Times that are plain numbers must count in one unit. */
  @Override
  public void checkTimes(Step step) {
    Map<String, ColumnNeeds> needs = new HashMap<>();
    Iterator<ColumnNeeds> each = step.needs(ColumnNeeds.NONE, () -> ColumnNeeds.NONE).iterator();
    step.inputs().forEach(input -> needs.merge(input, each.next(), ColumnNeeds::and));
    if (needs.values().stream().noneMatch(ColumnNeeds::hasTimes)) {
      return;
    }
    ColumnDemand demand = ColumnDemand.of(pipeline, needs);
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

  @Override
  public BatchForm read(TableDefinition table, boolean versions) {
    // Where a key's last row is taken first, no earlier one may stand in for it.
    boolean lastPerKey = !versions && !((FileTable) table.step()).key().isEmpty();
    Plan plan = plan(List.of(table), Grouping.ONE_TABLE, !lastPerKey);
    BatchTable rows = FileSource.read(scope.env(), plan.scans, plan.names).single(table.name());
    String description = plan.parts.get(0).description();
    return lastPerKey
        ? new BatchForm(
            LastVersions.perKey(table.name(), rows),
            description + "; the last of each key, spilling to disk")
        : new BatchForm(rows, description);
  }

  @Override
  public Optional<Parts<BatchInputs>> readParts(List<TableDefinition> tables) {
    Plan plan = plan(tables, Grouping.EACH_MATCH, true);
    return Optional.of(
        new Parts<>(FileSource.read(scope.env(), plan.scans, plan.names), plan.parts));
  }

  @Override
  public Optional<Parts<List<Scan>>> scans(List<TableDefinition> tables, Step.Reading reading) {
    Grouping grouping =
        reading == Step.Reading.EACH_FILE ? Grouping.EACH_MATCH : Grouping.ONE_TABLE;
    if (tables.stream().mapToInt(table -> open(table.name(), grouping).size()).sum() > MOST_SCANS) {
      return Optional.empty();
    }
    Plan plan = plan(tables, grouping, true);
    List<Scan> scans = new ArrayList<>();
    for (FileScan scan : plan.scans) {

      offered.put(scan.input(), scan.countAs());
      scans.add(FileSource.scan(scan, plan.names.get(scans.size())));
    }
    return Optional.of(new Parts<>(scans, plan.parts));
  }

  @Override
  public List<TableSchema> untypedSchemas(TableDefinition table) {
    return open(table.name(), Grouping.EACH_MATCH).stream()
        .map(file -> file.schema(column -> Typing.NEVER))
        .toList();
  }

  private record Plan(List<FileScan> scans, List<String> names, List<Part> parts) {}

  /** Takes whether rows that fail their table's {@code where} may be left out. */
  private Plan plan(List<TableDefinition> tables, Grouping grouping, boolean maySkip) {
    Limits.checkInputs(
        tables.stream()
            .flatMap(table -> open(table.name(), grouping).stream())
            .map(FileInput::label)
            .toList());
    Iterator<TableSchema> schemas = schemas(tables, grouping).iterator();
    List<FileScan> scans = new ArrayList<>();
    List<String> owners = new ArrayList<>();
    List<Part> parts = new ArrayList<>();
    for (TableDefinition table : tables) {
      List<FileInput> inputs = open(table.name(), grouping);
      for (FileInput input : inputs) {
        FileScan scan = table.blamed(() -> scan(table, input, schemas.next(), maySkip));
        long rows = FileSource.size(scan).rows();
        scans.add(scan);
        owners.add(inputs.size() == 1 && !table.place().isEmpty() ? table.name() : input.label());
        parts.add(
            new Part(
                table,
                inputs.size() == 1 ? table.name() : input.label(),
                String.format(
                    Locale.ROOT,
                    "read from %s, about %,d row%s",
                    ((FileTable) table.step()).path(),
                    rows,
                    rows == 1 ? "" : "s")));
      }
    }
    return new Plan(scans, distinctNames(scans, owners), parts);
  }

  private FileScan scan(
      TableDefinition table, FileInput input, TableSchema schema, boolean maySkip) {
    List<ColumnBound> bounds =
        maySkip && table.where() != null ? ScanHints.bounds(table.where(), schema) : List.of();
    String countAs = offered.remove(input);
    if (countAs == null) {
      countAs = scope.addInput(schema, input.size(), input.report());
    }
    Set<String> used =
        schema.names().stream().filter(scope.needs(table.name())::uses).collect(Collectors.toSet());
    return new FileScan(input, schema, ((FileTable) table.step()).filter(), used, bounds, countAs);
  }

  @Override
  public long widestRows() {
    return opened.values().stream()
        .flatMap(List::stream)
        .map(FileInput::size)
        .mapToLong(size -> size.bytes() / Math.max(1, size.rows()))
        .max()
        .orElse(0);
  }

  /** The files stay open, since a pipe can be read only once. */
  @Override
  public boolean startOver(boolean mayGuess) {
    offered.clear();
    boolean guessing = false;
    for (List<FileInput> inputs : opened.values()) {
      for (FileInput input : inputs) {
        guessing |= input.guess(mayGuess);
      }
    }
    return guessing;
  }

  /** Finds the inputs' types, which takes a pass over each text file, on all cores. */
  private List<TableSchema> schemas(List<TableDefinition> tables, Grouping grouping) {
    List<Supplier<TableSchema>> scans = new ArrayList<>();
    for (TableDefinition table : tables) {
      for (FileInput input : open(table.name(), grouping)) {
        scans.add(() -> table.blamed(() -> input.schema(scope.needs(table.name())::typing)));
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
