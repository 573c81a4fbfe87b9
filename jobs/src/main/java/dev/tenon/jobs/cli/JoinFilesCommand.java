package dev.tenon.jobs.cli;

import dev.tenon.jobs.batch.BatchRun;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.FileCommand;
import dev.tenon.jobs.plan.Explanation;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.syntax.OptionKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** The command of one kind of step, such as {@code asof}, whose flags are the step's keys. */
@Command(sortOptions = false, abbreviateSynopsis = true)
final class JoinFilesCommand implements Callable<Integer> {
  private static final String INPUT_HELP =
      "A file, a directory of parts, a glob, or - for standard input.";

  private static final String SIDES_HELP =
      "Each flag from --input-format to --timezone has a form for one input, as in"
          + " --left-encoding or --right-no-header.%n%n";

  private final FileCommand command;

  @ParentCommand Main main;
  @CommandLine.Spec CommandSpec spec;
  @Mixin RunFlags run;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "PATH",
      order = 500,
      description =
          "The output file; a path ending in / gets part files. Default: standard output.")
  String output = "-";

  @Option(names = "--explain", order = 501, description = "Print the plan instead of running it.")
  boolean explain;

  @Option(
      names = "--report",
      paramLabel = "FILE.json",
      order = 502,
      description = "Write the inputs' details and the row counts as JSON.")
  @Nullable String report;

  private JoinFilesCommand(FileCommand command) {
    this.command = command;
  }

  static CommandLine of(FileCommand command) {
    CommandSpec spec = CommandSpec.forAnnotatedObject(new JoinFilesCommand(command));
    StepKind kind = command.kind();
    spec.usageMessage()
        .description(kind.summary())
        .footer(
            "",
            (command.flagsForSides().isEmpty() ? "" : SIDES_HELP)
                + "Example: tenon "
                + kind.name()
                + " "
                + kind.example());
    inputs(kind.arity()).forEach(input -> spec.addPositional(input.build()));
    List<OptionKey> sided = command.flagsForSides();
    addFlags(spec, command.flags().stream().filter(key -> !sided.contains(key)).toList());
    sided.forEach(key -> spec.addOption(flag(key).hidden(true).build()));
    return new CommandLine(spec);
  }

  static void addFlags(CommandSpec spec, List<OptionKey> flags) {
    for (OptionKey key : flags) {
      spec.addOption(flag(key).order(flags.indexOf(key)).build());
    }
  }

  private static List<PositionalParamSpec.Builder> inputs(StepKind.Arity arity) {
    return switch (arity) {
      case ONE -> List.of(input("INPUT", "0").arity("1"));
      case TWO ->
          List.of(
              input("LEFT", "0").arity("1"),
              input("RIGHT", "1").arity("1").description("The same, for the right side."));
      case TWO_OR_MORE ->
          List.of(
              input("LEFT", "0").arity("1"),
              input("RIGHT", "1..*")
                  .arity("1..*")
                  .type(List.class)
                  .description("The same, for each right table."));
      case MANY -> List.of(input("INPUT", "0..*").arity("1..*").type(List.class));
    };
  }

  private static PositionalParamSpec.Builder input(String label, String index) {
    return PositionalParamSpec.builder()
        .paramLabel(label)
        .index(index)
        .required(true)
        .type(String.class)
        .auxiliaryTypes(String.class)
        .description(INPUT_HELP);
  }

  private static OptionSpec.Builder flag(OptionKey key) {
    OptionSpec.Builder flag = OptionSpec.builder("--" + key.name()).description(key.help());
    if (key.shape() == OptionKey.Shape.SWITCH) {
      return flag.type(boolean.class).arity("0");
    }
    if (key.value().contains("|")) {
      flag.completionCandidates(List.of(key.value().split("\\|")));
    }
    return flag.arity("1")
        .hideParamSyntax(true)
        .paramLabel(key.value() + (key.shape() == OptionKey.Shape.NAMES ? ",.." : ""))
        .type(key.shape() == OptionKey.Shape.TEXT ? String.class : List.class)
        .auxiliaryTypes(String.class);
  }

  /** For each flag that was used, its value each time. */
  static Map<String, List<String>> given(CommandSpec spec, List<OptionKey> flags) {
    Map<String, List<String>> given = new HashMap<>();
    for (OptionKey key : flags) {
      OptionSpec flag = spec.commandLine().getParseResult().matchedOption("--" + key.name());
      if (flag != null) {
        given.put(
            key.name(),
            key.shape() == OptionKey.Shape.SWITCH ? List.of("true") : flag.originalStringValues());
      }
    }
    return given;
  }

  @Override
  public Integer call() throws Exception {
    Map<String, List<String>> given = given(spec, command.flags());
    List<String> paths =
        spec.positionalParameters().stream()
            .flatMap(input -> input.originalStringValues().stream())
            .toList();
    Pipeline pipeline = command.pipeline(paths, given, output, main.terminal().directory());
    if (explain) {
      Explanation.of(pipeline, main.terminal()).print(spec.commandLine().getOut());
    } else {
      BatchRun.run(pipeline, run.options(), /* resetOutputs= */ false, report, main.terminal());
    }
    return 0;
  }
}
