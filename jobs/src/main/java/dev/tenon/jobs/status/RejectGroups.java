package dev.tenon.jobs.status;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Counts rejects by table and reason. Reasons quote values, so past a table's first few they are
 * grouped without those, and memory stays bounded.
 */
public final class RejectGroups {
  private static final int EXACT_REASONS = 20;
  private static final int ALL_REASONS = 100;
  private static final Pattern VALUES =
      Pattern.compile("(column \"[^\"]*\")|\"[^\"]*\"|\\b\\d[\\w.:-]*");

  /** The rejects of one table for one reason, and when the first and the last were made. */
  public record Group(String table, String reason, long count, Instant first, Instant last) {
    private Group and(Group other) {
      return new Group(
          table,
          reason,
          count + other.count,
          first.isBefore(other.first) ? first : other.first,
          last.isAfter(other.last) ? last : other.last);
    }
  }

  private final Map<String, Map<String, Group>> tables = new TreeMap<>();

  public void add(StoredReject reject) {
    Map<String, Group> groups = tables.computeIfAbsent(reject.table(), table -> new HashMap<>());
    String reason = String.join("; ", reject.reason().lines().map(String::strip).toList());
    if (groups.size() >= EXACT_REASONS && !groups.containsKey(reason)) {
      reason = VALUES.matcher(reason).replaceAll(value -> value.group(1) == null ? "…" : "$1");
    }
    if (groups.size() >= ALL_REASONS && !groups.containsKey(reason)) {
      reason = "other reasons";
    }
    groups.merge(
        reason, new Group(reject.table(), reason, 1, reject.time(), reject.time()), Group::and);
  }

  /** By table, and then by the time of their last reject. */
  public List<Group> groups() {
    return tables.values().stream()
        .flatMap(
            groups ->
                groups.values().stream()
                    .sorted(Comparator.comparing(Group::last).thenComparing(Group::reason)))
        .toList();
  }
}
