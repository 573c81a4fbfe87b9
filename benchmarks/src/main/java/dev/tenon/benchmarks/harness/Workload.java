package dev.tenon.benchmarks.harness;

import java.util.List;

/** One kind of work, done by Tenon and by its peers. */
public interface Workload {
  List<Ratio> run(Bench bench) throws Exception;
}
