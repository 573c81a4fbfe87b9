package dev.tenon.jobs.cli;

/** Keeps the libraries' logs off standard error unless they are asked for. */
final class Logging {
  private static final String PREFIX = "org.slf4j.simpleLogger.";

  private Logging() {}

  /** Must run before any logger is made. */
  static void configure(boolean verbose) {
    setIfAbsent("defaultLogLevel", verbose ? "info" : "off");
    setIfAbsent("log.dev.tenon", verbose ? "info" : "warn");
    setIfAbsent("showThreadName", Boolean.toString(verbose));
    setIfAbsent("showLogName", Boolean.toString(verbose));
    setIfAbsent("showDateTime", Boolean.toString(verbose));
    setIfAbsent("dateTimeFormat", "HH:mm:ss.SSS");
    setIfAbsent("warnLevelString", "warning:");
    // At info level Kafka's clients print all their settings.
    setIfAbsent("log.org.apache.kafka", verbose ? "warn" : "off");
  }

  private static void setIfAbsent(String key, String value) {
    System.getProperties().putIfAbsent(PREFIX + key, value);
  }
}
