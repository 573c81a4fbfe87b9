package dev.tenon.server.viewer;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * Something that a viewer has opened under an id. It holds no queue: when the viewer can take a
 * message, it is asked what has changed since its last, so a slow viewer gets fewer and newer ones.
 */
interface Subscription {
  /** What is new, or null if nothing is. */
  @Nullable ObjectNode next();

  void close();

  static ObjectNode message(String type) {
    return JsonNodeFactory.instance.objectNode().put("type", type);
  }
}
