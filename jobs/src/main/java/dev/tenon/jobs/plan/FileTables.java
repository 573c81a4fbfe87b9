package dev.tenon.jobs.plan;

import dev.tenon.jobs.file.ColumnBound;
import dev.tenon.jobs.file.FileInput;
import dev.tenon.jobs.file.FileScan;
import dev.tenon.jobs.file.FileSource;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.pipeline.FileTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.ExpressionCompiler;
import dev.tenon.jobs.sql.RowTransform;
import dev.tenon.jobs.sql.ScanHints;
import dev.tenon.jobs.sql.TransformBlocks;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.LogicalType;

/** Opens a pipeline's file tables, and plans the reading of any number of them as one source. */
final class FileTables implements AutoCloseable {
  private record Opened(String table, FileInput.Grouping grouping) {}

  private final Pipeline pipeline;
  private final Terminal terminal;
  private final ExpressionCompiler compiler;
  private final Map<Opened, List<FileInput>> opened = new LinkedHashMap<>();
  private final List<PlannedInput> planned;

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
        key, absent -> table.blamed(() -> FileInput.open(file, key.grouping, terminal)));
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
      FileTable file = (FileTable) table.step();
      List<FileInput> inputs = open(name, grouping);
      for (FileInput input : inputs) {
        try {
          TableSchema schema = schemas.next();

          if (computed && table.hasExpressions()) {
            transforms.put(scans.size(), new RowTransform(table, schema, compiler));
          }
          // Where a key's last row is taken first, no earlier one may stand in for it.
          List<ColumnBound> bounds =
              computed && table.where() != null
                  ? ScanHints.bounds(table.where(), schema)
                  : List.of();
          String countAs = "input-" + planned.size();
          planned.add(new PlannedInput(countAs, schema, input.size(), input.report()));
          scans.add(
              new FileScan(
                  input, schema, file.filter(), ScanHints.columns(table, schema), bounds, countAs));
          owners.add(inputs.size() == 1 && !table.place().isEmpty() ? name : input.label());
        } catch (UserException e) {
          throw e.at(table.place());
        }
      }
    }
    return TransformBlocks.apply(
        withDistinctNames(FileSource.read(env, scans), owners), transforms);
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
   * Refuses a declared type for a column that none of the files which share the declaration has.
   */
  void checkDeclaredColumns() {
    IdentityHashMap<Map<String, LogicalType>, List<Opened>> sharing =
        opened.keySet().stream()
            .collect(
                Collectors.groupingBy(
                    key -> ((FileTable) pipeline.table(key.table).step()).options().types(),
                    IdentityHashMap::new,
                    Collectors.toList()));
    sharing.forEach(
        (types, tables) -> {
          for (String column : types.keySet()) {
            List<TableSchema> schemas =
                tables.stream()
                    .flatMap(key -> open(key.table, key.grouping).stream())
                    .map(input -> input.schema(name -> Typing.NEVER))
                    .toList();
            if (schemas.stream().noneMatch(schema -> schema.find(column).isPresent())) {
              pipeline
                  .table(tables.get(0).table)
                  .blamed(() -> schemas.get(0).position(column, "declare the type of"));
            }
          }
        });
  }

  /**
   * Different inputs whose files have one name go by their tables' names, or else by their paths.
   */
  private static BatchInputs withDistinctNames(BatchInputs source, List<String> fallbacks) {
    Map<String, Set<String>> uses = new HashMap<>();
    for (int i = 0; i < fallbacks.size(); i++) {
      uses.computeIfAbsent(source.inputs().get(i).name(), name -> new HashSet<>())
          .add(fallbacks.get(i));
    }
    List<BatchInputs.Input> inputs = new ArrayList<>();
    for (BatchInputs.Input input : source.inputs()) {
      String name =
          uses.getOrDefault(input.name(), Set.of()).size() > 1
              ? fallbacks.get(inputs.size())
              : input.name();
      inputs.add(new BatchInputs.Input(name, input.schema(), input.size()));
    }
    return new BatchInputs(inputs, source.blocks(), source.inOrder());
  }

  @Override
  public void close() {
    opened.values().forEach(inputs -> inputs.forEach(FileInput::close));
  }
}
