package dev.tenon.jobs.cli;

import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.util.SerializedThrowable;
import picocli.CommandLine;

/** Tells the user why a command failed, and chooses the exit status. */
final class Failures {
  private static final int USER_AT_FAULT = 2;
  private static final int OTHER = 1;

  private Failures() {}

  static int reportUsage(CommandLine.ParameterException e, Terminal terminal) {
    String message = Objects.toString(e.getMessage(), "");
    terminal.say(
        "error: " + message.substring(0, 1).toLowerCase(Locale.ROOT) + message.substring(1));
    if (e instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      terminal.say("  did you mean " + String.join(" or ", unmatched.getSuggestions()) + "?");
    }
    terminal.say("  see " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return USER_AT_FAULT;
  }

  static int report(Throwable failure, Terminal terminal, boolean verbose) {
    if (verbose) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      terminal.say(trace.toString().replace("\t", "    "));
    }
    List<Throwable> chain = chain(failure);
    for (Throwable cause : chain) {
      if (cause instanceof UserException refusal) {
        terminal.say("error: " + refusal.getMessage());
        return USER_AT_FAULT;
      }
    }
    for (Throwable cause : chain) {
      if (isBadOption(cause)) {
        terminal.say("error: cannot use the Flink options: " + cause.getMessage());
        return USER_AT_FAULT;
      }
    }
    Throwable root = chain.get(chain.size() - 1);
    if (root instanceof OutOfMemoryError) {
      terminal.say(
          "error: out of memory ("
              + root.getMessage()
              + ")\n  give Java more, as in TENON_JAVA_OPTS=-Xmx8g, or lower --parallelism");
    } else if (isBareWriteFailure(root)) {
      terminal.say(
          "error: cannot write a working file of the job: "
              + root.getMessage()
              + "\n  such files are in the state directory of a live job, and under io.tmp.dirs, by default "
              + System.getProperty("java.io.tmpdir")
              + "\n  name another place with -D io.tmp.dirs=DIRECTORY");
    } else {
      boolean speaksForItself =
          root instanceof IOException
              && root.getMessage() != null
              && !(root instanceof FileSystemException);
      terminal.say("error: " + (speaksForItself ? root.getMessage() : root.toString()));
    }
    if (!verbose) {
      terminal.say("  --verbose shows the logs and the stack trace");
    }
    return OTHER;
  }

  /**
   * The system's own words, such as "File too large", from a write inside Flink. They name no file.
   */
  private static boolean isBareWriteFailure(Throwable root) {
    StackTraceElement[] frames = root.getStackTrace();
    return root.getClass() == IOException.class
        && frames.length > 0
        && (frames[0].getClassName() + "." + frames[0].getMethodName())
            .matches("(java\\.io|sun\\.nio\\.ch)\\.\\w*File\\w*\\.(p?write|transferTo|setLength).*")
        && Arrays.stream(frames)
            .anyMatch(frame -> frame.getClassName().startsWith("org.apache.flink."));
  }

  /** Flink reads most options only when it needs them. */
  private static boolean isBadOption(Throwable cause) {
    return cause instanceof IllegalConfigurationException
        || (cause instanceof IllegalArgumentException
            && Objects.toString(cause.getMessage(), "").startsWith("Could not parse value"));
  }

  /** The failure and its causes, with those that crossed the network as bytes made whole again. */
  private static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable next = failure; next != null && chain.size() < 100; ) {
      Throwable whole = SerializedThrowable.get(next, Failures.class.getClassLoader());
      chain.add(whole);
      next = whole.getCause();
    }
    return chain;
  }
}
