package dev.tenon.operators.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

/** Anything but a {@link UserException} would fail the job, and every other session with it. */
class OddCommandsTest {
  private static final List<String> NAMES =
      List.of("id", "ric", "RIC", " ric", "bid", "Bid", "bid_right", "", "\\u0000", "\\ud800");
  private static final List<String> VALUES =
      List.of(
          "1",
          "'A'",
          "'A'",
          "null",
          "true",
          "''",
          "1e99999999999",
          "1e999999999",
          "100e2147483647",
          "-0.0",
          "[]",
          "{'a':{}}",
          "'\\ud800'",
          "[".repeat(99));

  @Test
  void aPutIsRefusedOrMakesARowThatCanBePrinted() {
    TableSchema prices =
        TableSchema.of(
                "prices",
                List.of(
                    Column.of("ric", VarCharType.STRING_TYPE),
                    Column.of("bid", new IntType()),
                    Column.of("Bid", new IntType())))
            .withKey(List.of("ric"));
    JoinableTable table = new JoinableTable("prices", prices);
    SessionRows rows = new SessionRows(Map.of("prices", table));
    Random random = new Random(1);
    int printed = 0;
    for (int trial = 0; trial < 20_000; trial++) {
      String open =
          "{'op':'join','join':'j','right':'prices','on':'%s','key':'%s'}"
              .formatted(any(NAMES, random), any(NAMES, random));
      String row =
          Stream.generate(() -> "'%s':%s".formatted(any(NAMES, random), any(VALUES, random)))
              .limit(random.nextInt(5))
              .collect(Collectors.joining(","));
      Change change;
      try {
        JoinDefinition join = ((CheckedCommand.Open) parse(open)).definition();
        Map<String, String> members =
            ((CheckedCommand.Put) parse("{'op':'put','join':'j','row':{" + row + "}}")).row();
        change = rows.put(RowId.of("s", "j", join.key(), members), join, members);
      } catch (UserException rejected) {
        continue;
      }
      byte[] namings =
          Rows.wrap(change.row(), SharedView.LEFT.width()).getBinary(SharedView.NAMINGS);
      assertThat(table.printer(namings).bytes(new GenericRowData(prices.width())))
          .asString(UTF_8)
          .contains("null");
      printed++;
    }
    assertThat(printed).isBetween(100, 19_000);
  }

  private static CheckedCommand parse(String json) {
    return CommandParser.parse(json.replace('\'', '"').getBytes(UTF_8));
  }

  private static String any(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
