package dev.tenon.jobs.pipeline.syntax;

import dev.tenon.jobs.connector.BaseDirectory;
import dev.tenon.jobs.file.options.FileName;
import dev.tenon.jobs.file.options.FileSyntax;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.jobs.file.options.ReadingSyntax;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.OptionValue;
import dev.tenon.schemas.syntax.Section;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A command that stands for a pipeline of one step over files. */
public record FileCommand(StepKind kind) {
  private static final Pattern NAME = Pattern.compile("\\G(?:^|,)(?:\"([^\"]*)\"(?=,|$)|([^,]*))");

  public static FileCommand named(String name) {
    return new FileCommand(StepKinds.named(name));
  }

  public List<OptionKey> flags() {
    return Stream.of(kind.flags(), ReadingSyntax.KEYS, FileSyntax.WRITING, flagsForSides())
        .flatMap(List::stream)
        .toList();
  }

  /** Those of the flags that say how to read one of two inputs. */
  public List<OptionKey> flagsForSides() {
    return hasSides() ? ReadingSyntax.forSides() : List.of();
  }

  private boolean hasSides() {
    return kind.arity() != StepKind.Arity.ONE && kind.arity() != StepKind.Arity.MANY;
  }

  /**
   * The pipeline that a command line means.
   *
   * @param given for each flag that was used, its value each time
   * @param directory the absolute working directory
   */
  public Pipeline pipeline(
      List<String> paths, Map<String, List<String>> given, String output, Path directory) {
    Limits.checkInputs(paths);
    List<OptionKey> flags = flags();
    List<OptionValue.Entry> entries = new ArrayList<>();
    for (OptionKey flag : flags) {
      List<String> values = given.get(flag.name());
      if (values != null) {
        entries.add(new OptionValue.Entry(flag.name(), "", value(flag, values)));
      }
    }
    Section keys = new Section(new OptionValue.Entries(entries, ""), flags);
    BaseDirectory folder = new BaseDirectory(directory);
    ReadOptions options = ReadingSyntax.read(keys, "input-format", List.of(), null);
    Map<String, TableDefinition> tables = new LinkedHashMap<>();
    // In "join - b.csv --input-format jsonl", the flag is not meant for b.csv.
    boolean forAll = paths.stream().allMatch(FileCommand::tellsFormat);
    for (String path : paths) {
      String name = unused(path, tables.keySet());
      ReadOptions own =
          hasSides() ? ReadingSyntax.ofSide(keys, Math.min(1, tables.size())) : options;
      ReadOptions.Side side = own.side();
      if (!forAll
          && tellsFormat(path)
          && (side == null || !keys.has(side.prefix() + "input-format"))) {
        own = own.withoutFormat();
      }
      tables.put(name, TableDefinition.of(name, FileTable.of(path, folder.base(), own)));
    }
    Step step = kind.read(List.copyOf(tables.keySet()), keys, options.zone());
    String result = unused("result", tables.keySet());
    tables.put(result, TableDefinition.of(result, step));
    List<Output> outputs = List.of(FileSyntax.output(result, "", output, folder, keys));
    return new Pipeline(
        kind.name(), tables, outputs, null, LiveSettings.of(Map.of(), folder.base()), Map.of());
  }

  private static boolean tellsFormat(String path) {
    return FileName.of(path).format().isPresent();
  }

  private static String unused(String name, Set<String> taken) {
    String free = name;
    for (int count = 2; taken.contains(free); count++) {
      free = name + " (" + count + ")";
    }
    return free;
  }

  private static OptionValue value(OptionKey flag, List<String> values) {
    String place = "--" + flag.name();
    return switch (flag.shape()) {
      case NAMES -> items(values.stream().flatMap(FileCommand::names).toList(), place);
      case TEXTS -> items(values, place);
      case PAIRS ->
          new OptionValue.Entries(
              values.stream().map(pair -> entry(pair, flag, place)).toList(), place);
      default -> new OptionValue.Scalar(values.get(0), place);
    };
  }

  /** Splits at commas, but not inside double quotes. */
  private static Stream<String> names(String list) {
    return NAME.matcher(list).results().map(name -> Objects.toString(name.group(1), name.group(2)));
  }

  private static OptionValue items(List<String> texts, String place) {
    return new OptionValue.Items(
        texts.stream().<OptionValue>map(text -> new OptionValue.Scalar(text, place)).toList(),
        place);
  }

  private static OptionValue.Entry entry(String pair, OptionKey flag, String place) {
    int equals = pair.lastIndexOf('=');
    if (equals < 0) {
      throw new UserException(
          place + " takes " + flag.value() + ", not " + UserException.quote(pair));
    }
    return new OptionValue.Entry(
        pair.substring(0, equals),
        place,
        new OptionValue.Scalar(pair.substring(equals + 1), place));
  }
}
