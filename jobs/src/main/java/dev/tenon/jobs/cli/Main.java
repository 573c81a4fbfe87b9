package dev.tenon.jobs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.Terminal;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code tenon} command. Subcommands reach the terminal through {@code @ParentCommand}. */
@Command(
    name = "tenon",
    description = "Joins files and Kafka topics, exactly, on Apache Flink.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Try: tenon asof trades.csv quotes.csv --on time --by ticker",
      "Each command has its own --help."
    },
    versionProvider = Version.class)
public final class Main {
  private final Terminal terminal;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = 1000,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      order = 999,
      description = "Show logs and stack traces.")
  boolean verbose;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main(Terminal terminal) {
    this.terminal = terminal;
  }

  Terminal terminal() {
    return terminal;
  }

  public static void main(String[] args) {
    if (!Cluster.isSubmitted()) {
      boolean verbose = Arrays.asList(args).contains("--verbose");
      Logging.configure(verbose);
      // Standard output is for rows. Flink prints generated code there if it does not compile.
      System.setOut(
          verbose ? System.err : new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
      System.exit(run(Terminal.ofProcess(), args));
    }
    // Flink's client or JobManager owns this process, and takes an exception as the failure.
    int status = run(Terminal.ofProcess(), args);
    if (status != 0) {
      throw new IllegalStateException(
          "tenon ended with status " + status + "; the reason is on standard error");
    }
  }

  /** Runs one command and returns its exit status. */
  public static int run(Terminal terminal, String... args) {
    Main main = new Main(terminal);
    CommandLine line = new CommandLine(main);
    Subcommands.addTo(line, args.length == 0 ? "" : args[0]);
    line.setExpandAtFiles(false);
    line.setUsageHelpWidth(100);
    line.setUsageHelpLongOptionsMaxWidth(34);
    line.setColorScheme(
        CommandLine.Help.defaultColorScheme(
            terminal.outIsTerminal() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF));
    line.setOut(new PrintWriter(terminal.out(), true, UTF_8));
    line.setErr(new PrintWriter(terminal.err(), true, UTF_8));
    line.setParameterExceptionHandler((e, given) -> Failures.reportUsage(e, terminal));
    line.setExecutionExceptionHandler(
        (e, command, parsed) -> Failures.report(e, terminal, main.verbose));
    try {
      return line.execute(args.length == 0 ? new String[] {"--help"} : args);
    } catch (OutOfMemoryError e) {
      return Failures.report(e, terminal, main.verbose);
    }
  }
}
