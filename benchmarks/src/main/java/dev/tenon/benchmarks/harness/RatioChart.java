package dev.tenon.benchmarks.harness;

import java.util.List;
import java.util.stream.Stream;

/** The speed-ups over other engines as bars on a logarithmic scale, with a mark at each target. */
public final class RatioChart {
  private static final int ROW = 34;
  private static final int PARITY_X = 600;
  private static final int PIXELS_PER_DECADE = 130;

  private RatioChart() {}

  public static String svg(List<Ratio> all) {
    List<Ratio> ratios =
        all.stream()
            .filter(
                ratio -> Stream.of("Tenon", "Its ", "A fixed").noneMatch(ratio.peer()::startsWith))
            .toList();
    int height = 60 + ROW * ratios.size();
    StringBuilder svg = new StringBuilder();
    svg.append(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1000\" height=\"%d\" font-family=\"sans-serif\" font-size=\"12\">\n"
            .formatted(height));
    svg.append("<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n");
    svg.append(text(10, 20, "black", "Tenon's speed over the peer's. A black mark is the target."));
    for (double tick : new double[] {0.1, 1, 10, 100}) {
      svg.append(box(x(tick), 44, 1, height - 50, tick == 1 ? "#555" : "#ddd"));
      svg.append(text(x(tick) - 8, 38, "#555", RatioTable.figure(tick) + "x"));
    }
    int y = 50;
    for (Ratio ratio : ratios) {
      int end = x(ratio.speedUp());
      svg.append(text(10, y + 10, "black", ratio.work()))
          .append(text(10, y + 24, "#666", ratio.peer()));
      svg.append(
          box(
              Math.min(end, PARITY_X),
              y + 4,
              Math.abs(end - PARITY_X),
              18,
              end >= PARITY_X ? "#2a7ab0" : "#d9822b"));
      int label = Math.max(end, PARITY_X);
      if (ratio.target() > 0) {
        svg.append(box(x(ratio.target()) - 1, y + 1, 2, 24, "black"));
        label = Math.max(label, x(ratio.target()));
      }
      svg.append(text(label + 6, y + 17, "black", RatioTable.figure(ratio.speedUp()) + "x"));
      y += ROW;
    }
    return svg.append("</svg>\n").toString();
  }

  private static int x(double speedUp) {
    return PARITY_X + (int) Math.round(PIXELS_PER_DECADE * Math.log10(speedUp));
  }

  private static String box(int x, int y, int width, int height, String colour) {
    return "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n"
        .formatted(x, y, width, height, colour);
  }

  private static String text(int x, int y, String colour, String words) {
    return "<text x=\"%d\" y=\"%d\" fill=\"%s\">%s</text>\n"
        .formatted(x, y, colour, words.replace("&", "&amp;").replace("<", "&lt;"));
  }
}
