package dev.tenon.jobs.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;

/**
 * A command's standard streams and surroundings, so that a test can stand in for them.
 *
 * @param directory the working directory
 * @param outIsTerminal whether standard output is shown to a person
 * @param errIsTerminal whether standard error is
 */
public record Terminal(
    InputStream in,
    OutputStream out,
    PrintStream err,
    Path directory,
    Map<String, String> environment,
    boolean outIsTerminal,
    boolean errIsTerminal) {

  /** This process's own. The launcher says which streams are terminals, since Java 17 cannot. */
  public static Terminal ofProcess() {
    String terminals = System.getProperty("tenon.terminals", "");
    return new Terminal(
        System.in,
        new FileOutputStream(FileDescriptor.out),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        Path.of("").toAbsolutePath(),
        System.getenv(),
        terminals.contains("1"),
        terminals.contains("2"));
  }

  /** Prints lines on standard error. */
  public void say(String text) {
    text.lines().forEach(line -> err.println(printable(line)));
  }

  public void warn(String text) {
    say("warning: " + text);
  }

  /**
   * Text from users' data with its control characters spelt out, so that no terminal obeys them.
   */
  public static String printable(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c)
          || (c >= 0x202a && c <= 0x202e)
          || (c >= 0x2066 && c <= 0x2069)) {
        safe.append(
            switch (c) {
              case '\n' -> "\\n";
              case '\r' -> "\\r";
              case '\t' -> "\\t";
              default -> (c < 0x100 ? "\\x%02x" : "\\u%04x").formatted((int) c);
            });
      } else {
        safe.append(c);
      }
    }
    return safe.toString();
  }
}
