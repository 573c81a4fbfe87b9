package dev.tenon.jobs.cli;

import java.util.Objects;
import picocli.CommandLine;

/** The versions of Tenon and of the Flink that it runs on. */
final class Version implements CommandLine.IVersionProvider {
  @Override
  public String[] getVersion() {
    String tenon =
        Objects.toString(Main.class.getPackage().getImplementationVersion(), "(development)");
    return new String[] {
      "tenon "
          + tenon
          + " on Flink "
          + org.apache.flink.runtime.util.EnvironmentInformation.getVersion()
    };
  }
}
