package dev.tenon.operators.live;

import org.apache.flink.streaming.api.datastream.DataStream;

/** What a streaming step makes: a table, and the rows that it had to set aside. */
public record LiveResult(LiveTable table, DataStream<Reject> rejects) {}
