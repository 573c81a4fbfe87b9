package dev.tenon.jobs.cli;

import dev.tenon.jobs.broker.DevelopmentBroker;
import dev.tenon.jobs.run.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** Runs the development broker until it is told to stop. */
@Command(
    description = "Run a single-node Kafka broker on loopback, for development.",
    sortOptions = false,
    footer = {"", "Example: tenon broker --port 9092 --dir /tmp/kafka"})
final class BrokerCommand implements Callable<Integer> {
  @ParentCommand Main main;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port on 127.0.0.1; 0 takes a free one. Default: 9092.")
  int port = 9092;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where records are kept from one start to the next. Default: .tenon/broker.")
  String directory = ".tenon/broker";

  @Override
  public Integer call() throws IOException, InterruptedException {
    Terminal terminal = main.terminal();
    Path data = terminal.directory().resolve(directory);
    try (StopSignal stop = new StopSignal();
        DevelopmentBroker broker = DevelopmentBroker.start(port, data)) {
      terminal.say(
          "Kafka is listening on %s, with its data in %s; Ctrl-C stops it"
              .formatted(broker.address(), data));
      stop.await();
    }
    return 0;
  }
}
