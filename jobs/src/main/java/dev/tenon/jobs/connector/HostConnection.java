package dev.tenon.jobs.connector;

import dev.tenon.jobs.pipeline.SessionsDefinition;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The connection that also carries what every live job has: its sessions, rejects and status. */
public interface HostConnection extends LiveConnection {
  /** The name of its connector. */
  String connector();

  void serveSessions(LiveGraph graph, SessionsDefinition sessions, Map<String, LiveTable> joinable);

  /** Comes last, when the graph has all its parts. */
  void writeRejects(LiveGraph graph, DataStream<Reject> rejects);
}
