package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.format.KeyForm;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.table.data.TimestampData;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What a topic's records mean. */
public interface RecordHandler extends Serializable {
  TableSchema schema();

  /**
   * Adds a record's changes to a block, or none if the record is refused.
   *
   * @param firstLoad whether the topic held it when the table was first read, or read again
   * @param newest the newest event time of the record's partition so far
   * @return the newest event time of the partition after it
   * @throws UserException if the record is a reject
   * @throws IOException if the schema registry does not answer
   */
  @Nullable TimestampData take(
      ConsumerRecord<byte[], byte[]> record,
      int history,
      boolean firstLoad,
      @Nullable TimestampData newest,
      ChangeBlock changes)
      throws IOException;

  /** A checkpoint keeps it. */
  default KeyForm keyForm() {
    return KeyForm.UNKNOWN;
  }

  default void expect(KeyForm known) {}
}
