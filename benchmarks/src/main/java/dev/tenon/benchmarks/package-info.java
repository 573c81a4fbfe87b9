/** The one command that runs Tenon beside its peers, and the list of its workloads. */
@NullMarked
package dev.tenon.benchmarks;

import org.jspecify.annotations.NullMarked;
