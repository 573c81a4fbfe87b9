package dev.tenon.jobs.cli;

import dev.tenon.jobs.pipeline.syntax.FileCommand;
import dev.tenon.jobs.pipeline.syntax.StepKinds;
import dev.tenon.operators.plan.StepKind;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine;

/** The list of commands. Only the one that is called is built, since each costs start-up time. */
final class Subcommands {
  private Subcommands() {}

  private static Map<String, Supplier<Object>> all() {
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    for (StepKind kind : StepKinds.ALL) {
      commands.put(kind.name(), () -> JoinFilesCommand.of(new FileCommand(kind)));
    }
    commands.put("run", RunCommand::new);
    commands.put("explain", ExplainCommand::new);
    commands.put("status", StatusCommand::new);
    commands.put("rejects", RejectsCommand::new);
    commands.put("demo", DemoCommand::new);
    commands.put("broker", BrokerCommand::new);
    commands.put("feed", FeedCommand::create);
    commands.put("watch", WatchCommand::new);
    commands.put("session", SessionCommandLine::new);
    commands.put("serve", ServeCommand::new);
    commands.put("completion", CompletionCommand::new);
    return commands;
  }

  static void addTo(CommandLine main, String firstWord) {
    Map<String, Supplier<Object>> commands = all();
    if (commands.containsKey(firstWord) && !firstWord.equals("completion")) {
      commands.keySet().retainAll(Set.of(firstWord));
    }
    commands.forEach((name, command) -> main.addSubcommand(name, command.get()));
  }
}
