package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files skip the columns that nothing uses, so no use may be overlooked. */
class UsedColumnsTest {
  @Test
  void aSuffixMayStartWithASpace(@TempDir Path folder) {
    Workdir here =
        new Workdir(folder)
            .with("trades.csv", "ts,ric,px\n10,A,1\n20,B,2\n")
            .with("terms.csv", "ts,ric,px\n1,A,3\n1,B,4\n")
            .with(
                "p.yaml",
                """
                outputs: {out: {file: "-"}}
                tables:
                  trades: {file: trades.csv}
                  terms: {file: terms.csv}
                  out:
                    join: {left: trades, right: terms, on: ric, suffix: " agreed"}
                    select: ["`px agreed`"]
                """);
    assertThat(here.output("run p.yaml")).isEqualTo("px agreed\n3\n4\n");
  }
}
