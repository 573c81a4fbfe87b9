package dev.tenon.jobs.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.SharedResources;
import dev.tenon.jobs.status.RejectReader;
import dev.tenon.jobs.status.StoredReject;
import dev.tenon.operators.batch.block.KeyBytes;
import dev.tenon.schemas.UserException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rejects that a topic held when a job first had one to write. A job that reads its inputs
 * again meets the same bad records, and writes none of them twice.
 */
final class EarlierRejects {
  private static final Logger LOG = LoggerFactory.getLogger(EarlierRejects.class);
  private static final SharedResources<EarlierRejects> SHARED = new SharedResources<>(unused -> {});

  /** Of each partition's newest offsets, at eight bytes of heap for each. */
  private static final long REMEMBERED = 500_000;

  private final KafkaClients clients;
  private final String topic;
  private final BitSet repeated = new BitSet();
  private long @Nullable [] fingerprints;

  private EarlierRejects(KafkaClients clients, String topic) {
    this.clients = clients;
    this.topic = topic;
  }

  static SharedResources.Lease<EarlierRejects> lease(
      JobID job, KafkaClients clients, String topic) {
    return SHARED.lease(job, () -> new EarlierRejects(clients, topic));
  }

  /** Whether the topic has this record's reject, and not only for an equal one before it. */
  synchronized boolean repeats(byte[] value) {
    if (fingerprints == null) {
      fingerprints = read();
    }
    if (fingerprints.length == 0) {
      return false;
    }
    long fingerprint = fingerprint(StoredReject.of(value, 0).orElseThrow());
    // No fingerprint is even, so this finds where its first copy is.
    int first = -Arrays.binarySearch(fingerprints, fingerprint - 1) - 1;
    int unused = repeated.nextClearBit(first);
    if (unused >= fingerprints.length || fingerprints[unused] != fingerprint) {
      return false;
    }
    repeated.set(unused);
    return true;
  }

  private long[] read() {
    LongStream.Builder found = LongStream.builder();
    try (RejectReader reader = new RejectReader(clients, topic)) {
      reader.readNewest(REMEMBERED, reject -> found.add(fingerprint(reject)));
    } catch (UserException e) {
      LOG.info("Rejects may be written again", e);
    }
    return found.build().sorted().toArray();
  }

  private static long fingerprint(StoredReject reject) {
    String origin =
        List.of(reject.table(), reject.partition(), reject.offset(), reject.reason()).toString();
    long hash = 0;
    for (byte[] part : new byte[][] {origin.getBytes(UTF_8), reject.key(), reject.value()}) {
      hash = hash * 31 + (part == null ? 0 : KeyBytes.hash(part, 0, part.length));
    }
    return hash | 1;
  }
}
