package dev.tenon.jobs.kafka.source;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.UpsertRule;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How a changing table's records depend on the earlier ones of their key.
 *
 * @param completion fills in the values that the format has left out, which gives a version
 * @param newest says which versions become the key's row
 */
public record PutRules(@Nullable UpsertRule completion, @Nullable UpsertRule newest)
    implements Serializable {

  /** Whether each record simply replaces its key's row. */
  public boolean isEmpty() {
    return completion == null && newest == null;
  }

  /** One key since its last delete, for a reader that is no live job. */
  public final class Row {
    private byte @Nullable [] version;
    private byte @Nullable [] current;

    /**
     * Takes the key's next put, and returns the row that this makes; null if it is ignored.
     *
     * @throws UserException if the put is refused
     */
    public byte @Nullable [] put(byte[] row) {
      version = completion == null ? row : requireNonNull(completion.apply(version, row));
      if (newest != null && newest.apply(current, version) == null) {
        return null;
      }
      current = version;
      return current;
    }
  }
}
