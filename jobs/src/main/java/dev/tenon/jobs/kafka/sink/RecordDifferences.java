package dev.tenon.jobs.kafka.sink;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares what a topic holds with what it should hold, for as many keys as fit in memory. */
public final class RecordDifferences {
  private final Map<String, byte[]> written = new HashMap<>();
  private final Map<String, byte[]> wanted = new LinkedHashMap<>();

  /** Takes the records of either side, each side's in order. */
  public void add(Message message) {
    Map<String, byte[]> side = message.written() ? written : wanted;
    byte @Nullable [] value = message.value();
    if (value == null) {
      side.remove(Message.identity(message.key()));
    } else {
      side.put(Message.identity(message.key()), value);
    }
  }

  /** Gives the records that make the topic right, the deletes first. */
  public void forEach(Consumer<Message> action) {
    for (String key : written.keySet()) {
      if (!wanted.containsKey(key)) {
        action.accept(new Message(Message.keyOf(key), null));
      }
    }
    wanted.forEach(
        (key, value) -> {
          if (!Arrays.equals(value, written.get(key))) {
            action.accept(new Message(Message.keyOf(key), value));
          }
        });
  }
}
