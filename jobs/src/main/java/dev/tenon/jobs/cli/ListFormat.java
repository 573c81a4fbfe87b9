package dev.tenon.jobs.cli;

import dev.tenon.schemas.Choices;
import java.util.List;
import picocli.CommandLine.Option;

/** The flag by which a command that lists things prints JSON Lines. */
final class ListFormat {
  private enum Choice {
    TEXT,
    JSONL
  }

  @Option(
      names = "--format",
      paramLabel = "text|jsonl",
      description = "jsonl prints JSON Lines, for scripts. Default: text.")
  String format = "text";

  boolean isJsonLines() {
    return Choices.pick("--format", format, List.of(Choice.values())) == Choice.JSONL;
  }
}
