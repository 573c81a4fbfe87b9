package dev.tenon.jobs.kafka.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class ChangeBlockTest {
  @Test
  void changesOfAnySizeComeOutAsTheyWentInAlsoAcrossTheNetwork() throws IOException {
    List<Change> changes =
        List.of(
            new Change(Change.Kind.PUT, new byte[] {1, 2, 3}, 4, 5_000_000_000L, 0),
            new Change(Change.Kind.DELETE, "x".repeat(5000).getBytes(UTF_8), 0, 7, 3),
            Change.LOADED);
    ChangeBlock block = new ChangeBlock(2);
    changes.forEach(block::add);
    DataOutputSerializer sent = new DataOutputSerializer(16);
    block.write(sent);

    List<Change> received = new ArrayList<>();
    ChangeBlock.read(new DataInputDeserializer(sent.getCopyOfBuffer())).forEach(received::add);

    assertThat(received).usingRecursiveComparison().isEqualTo(changes);
  }
}
