package dev.tenon.jobs.pipeline;

/** A Flink SQL expression or query, and its place in the pipeline file. */
public record SqlText(String text, String place) {}
