package dev.tenon.jobs.cli;

import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Prints the script that completes commands and flags. */
@Command(description = "Print shell completion for bash and zsh: source <(tenon completion)")
final class CompletionCommand implements Runnable {
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;

  @Override
  public void run() {
    spec.commandLine().getOut().println(AutoComplete.bash("tenon", spec.root().commandLine()));
  }
}
