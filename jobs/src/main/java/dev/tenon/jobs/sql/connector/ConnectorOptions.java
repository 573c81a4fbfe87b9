package dev.tenon.jobs.sql.connector;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.GlobalConfiguration;

/**
 * The options of a Flink SQL connector. Its text has no secrets, and so may be shown and stored.
 */
record ConnectorOptions(Map<String, String> values) {
  private static final String HIDDEN = GlobalConfiguration.HIDDEN_CONTENT;

  /** In a URL, a password before the host or as a parameter. */
  private static final Pattern WITHIN_VALUE =
      Pattern.compile(
          "(?i)(?://[^/:@]*:|:thin:[^/@]+/)([^@]+)@|(?:password|pwd|secret|token|key)\\w*=(\\{[^}]*}|[^&;\\s]+)");

  /** The connector's name. */
  String connector() {
    return values.getOrDefault("connector", "");
  }

  /** A message from the connector, without the secrets that it may repeat. */
  String withoutSecrets(String message) {
    List<String> secrets =
        values.entrySet().stream()
            .flatMap(
                option ->
                    isSecret(option.getKey())
                        ? Stream.of(option.getValue())
                        : WITHIN_VALUE
                            .matcher(option.getValue())
                            .results()
                            .map(found -> found.group(found.group(1) != null ? 1 : 2)))
            .filter(secret -> !secret.isEmpty())
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    String safe = message;
    for (String secret : secrets) {
      safe = safe.replace(secret, HIDDEN);
    }
    return safe;
  }

  private static boolean isSecret(String key) {
    return GlobalConfiguration.isSensitive(key) || key.contains("credential");
  }

  /** The same whatever the secrets are, so that a new password is no edit. */
  @Override
  public String toString() {
    Map<String, String> shown = new TreeMap<>();
    values.forEach(
        (key, value) ->
            shown.put(
                key, isSecret(key) ? HIDDEN : WITHIN_VALUE.matcher(value).replaceAll(HIDDEN)));
    return shown.toString();
  }
}
