package dev.tenon.jobs.kafka;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;

import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.PolicyViolationException;

/** How records leave a topic: by age, by compaction, or on request. The topic itself stays. */
public record TopicCleanup(TopicAdmin topics, String topic) {
  /**
   * Whether the topic may drop a key's last record by age, as far as the user may know. One that is
   * itself set to keep all its history does not, whatever becomes of the brokers' defaults.
   */
  public boolean expiresRows() {
    return policy().filter(policy -> !policy.contains(CLEANUP_POLICY_COMPACT)).isPresent()
        && topics
            .entry(topic, TopicConfig.RETENTION_MS_CONFIG)
            .filter(limit -> limit.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
            .filter(limit -> limit.value().equals("-1"))
            .isEmpty();
  }

  /** Whether the user may see how the topic is cleaned. */
  public boolean isKnown() {
    return policy().isPresent();
  }

  /**
   * How long a delete is sure to stay in the topic; empty if it is not compacted. Kafka's default
   * is assumed where the user may not know.
   */
  public Optional<Duration> tombstoneRetention() {
    if (!policy().orElse(CLEANUP_POLICY_COMPACT).contains(CLEANUP_POLICY_COMPACT)) {
      return Optional.empty();
    }
    return topics
        .setting(topic, TopicConfig.DELETE_RETENTION_MS_CONFIG)
        .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
        .or(() -> Optional.of(Duration.ofDays(1)));
  }

  /** Refuses, without changing anything, if {@link #compact} would. */
  public void checkCompact() {
    if (expiresRows()) {
      setPolicy(CLEANUP_POLICY_COMPACT, new AlterConfigsOptions().validateOnly(true));
    }
  }

  /** Makes the topic keep each key's last record, unless it does. */
  public void compact() {
    if (expiresRows()) {
      setPolicy(CLEANUP_POLICY_COMPACT, new AlterConfigsOptions());
    }
  }

  /** Refuses, without changing anything, if {@link #truncate} would. */
  public void checkTruncate() {
    if (isOnlyCompacted()) {
      setPolicy(CLEANUP_POLICY_DELETE, new AlterConfigsOptions().validateOnly(true));
    }
    deleteBefore(Map.of(0, 0L));
  }

  /** Drops the records before some offsets, by partition. A compacted topic ceases to be so. */
  public void truncate(Map<Integer, Long> offsets) {
    allowTruncation();
    TopicAdmin.awaitBrokers(() -> deleteBefore(offsets));
    if (!deleteBefore(offsets)) {
      throw new UserException("cannot truncate topic %s: it is compacted".formatted(topic));
    }
  }

  /** Ends the compaction of a topic, which then also takes records without a key. */
  public void allowTruncation() {
    if (policy().filter(policy -> policy.contains(CLEANUP_POLICY_COMPACT)).isPresent()) {
      setPolicy(CLEANUP_POLICY_DELETE, new AlterConfigsOptions());
    }
  }

  private boolean isOnlyCompacted() {
    return policy().filter(policy -> !policy.contains(CLEANUP_POLICY_DELETE)).isPresent();
  }

  /** False if the topic's policy forbids it. */
  private boolean deleteBefore(Map<Integer, Long> offsets) {
    Map<TopicPartition, RecordsToDelete> asked = new HashMap<>();
    offsets.forEach(
        (partition, end) ->
            asked.put(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(end)));
    try {
      topics.await("truncate topic " + topic, topics.admin().deleteRecords(asked).all());
      return true;
    } catch (UserException e) {
      if (e.getCause() instanceof PolicyViolationException) {
        return false;
      }
      throw e;
    }
  }

  private Optional<String> policy() {
    return topics.setting(topic, CLEANUP_POLICY_CONFIG);
  }

  private void setPolicy(String policy, AlterConfigsOptions options) {
    AlterConfigOp change =
        new AlterConfigOp(new ConfigEntry(CLEANUP_POLICY_CONFIG, policy), AlterConfigOp.OpType.SET);
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try {
      topics.await(
          "set the cleanup.policy of topic %s to %s".formatted(topic, policy),
          topics.admin().incrementalAlterConfigs(Map.of(resource, List.of(change)), options).all());
    } catch (UserException e) {
      throw e.hint(
          "have it set with: kafka-configs.sh --bootstrap-server %s --alter --topic %s --add-config cleanup.policy=%s"
              .formatted(topics.address(), topic, policy));
    }
    if (!options.shouldValidateOnly()) {
      TopicAdmin.awaitBrokers(() -> policy().equals(Optional.of(policy)));
    }
  }
}
