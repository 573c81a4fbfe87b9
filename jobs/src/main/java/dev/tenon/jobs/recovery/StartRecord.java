package dev.tenon.jobs.recovery;

import java.io.IOException;
import java.util.Map;

/**
 * What a start decided, for the next one if it is killed before its first checkpoint.
 *
 * @param fresh whether it began without state, so that earlier runs no longer count
 * @param parts by name, with the offsets at which they begin
 * @param claims by id, the outputs that it may have changed without a checkpoint, and how
 */
public record StartRecord(
    boolean fresh, Map<String, Lineage.Part> parts, Map<String, String> claims) {
  static final StartRecord NONE = new StartRecord(false, Map.of(), Map.of());

  public String toJson() throws IOException {
    return Lineage.JSON.writeValueAsString(this);
  }
}
