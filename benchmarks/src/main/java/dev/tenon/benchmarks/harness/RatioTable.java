package dev.tenon.benchmarks.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** The ratios as a Markdown table. */
public final class RatioTable {
  private RatioTable() {}

  public static String markdown(List<Ratio> ratios) {
    StringBuilder table =
        new StringBuilder(
            "| Work | Against | Tenon | Other | Speed-up | Target | Runs | Peak MiB, Tenon and other |\n|---|---|--:|--:|--:|---|--:|--:|\n");
    for (Ratio ratio : ratios) {
      String target =
          ratio.target() == 0
              ? ""
              : figure(ratio.target())
                  + "x, "
                  + (ratio.speedUp() >= ratio.target() ? "met" : "**missed**");
      table.append(
          "| %s | %s | %s %s | %s %s | %sx | %s | %d | %d, %d |\n"
              .formatted(
                  ratio.work(),
                  ratio.peer(),
                  figure(ratio.ours()),
                  ratio.unit(),
                  figure(ratio.theirs()),
                  ratio.unit(),
                  figure(ratio.speedUp()),
                  target,
                  ratio.runs(),
                  ratio.ourBytes() >> 20,
                  ratio.theirBytes() >> 20));
    }
    return table.toString();
  }

  /** Three significant digits. */
  static String figure(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return value >= 1000
        ? String.format(Locale.ROOT, "%,.0f", rounded)
        : rounded.stripTrailingZeros().toPlainString();
  }
}
