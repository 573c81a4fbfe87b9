package dev.tenon.server;

import static dev.tenon.server.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.serve.ViewServer;
import dev.tenon.jobs.status.PartitionState;
import dev.tenon.jobs.status.PipelineStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;

/** The page in a real browser, against a real job and broker. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PageTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private Path downloads;
  private ServedDesk desk;
  private ViewServer server;
  private Chromium browser;

  @BeforeAll
  void start(@TempDir Path directory) throws Exception {
    Chromium.assumeInstalled();
    downloads = Files.createDirectory(directory.resolve("downloads"));
    desk =
        new ServedDesk(
            directory,
            """
            tables:
              prices: {kafka: "${D}prices", format: json, columns: {ric: STRING, bid: DOUBLE}, key: ric}
              orders: {kafka: "${D}orders", format: json, columns: {id: INT, ric: STRING, size: BIGINT}, key: id}
              blotter: {join: {left: orders, right: prices, on: ric, how: left}}
              rates: {kafka: "${D}rates", format: json, columns: {days: INT, "<b>rate</b>": STRING}, key: days}
              fills: {kafka: "${D}fills", format: json, columns: {n: INT}}
            outputs:
              blotter: {kafka: "${D}blotter", format: json}
            sessions: {joinable: [prices, rates]}
            """);
    Map.of("VOD.L", "70.5", "BP.L", "471.25", "RIO.L", "5123.125", "BT.L", "143.0")
        .forEach((ric, bid) -> desk.send("prices", ric, "{'bid': " + bid + "}"));
    List<String> rics = List.of("VOD.L", "BP.L", "RIO.L");
    for (int id = 0; id < 3000; id++) {
      long size = id == 0 ? 9007199254740993L : 10L * id;
      desk.send("orders", id, "{'ric': '%s', 'size': %d}".formatted(rics.get(id % 3), size));
    }
    desk.send("rates", 30, "{'<b>rate</b>': '" + MARKUP + "'}");
    desk.startJob();
    server = desk.serve(ViewServer.Options.ON_A_FREE_PORT);
    browser = new Chromium(downloads);
  }

  @BeforeEach
  void openATab() {
    browser.driver.switchTo().newWindow(WindowType.TAB).get(server.address().toString());
    eventually(() -> assertThat(browser.text("nav a")).contains("blotter"));
  }

  @AfterEach
  void closeTheTab() {
    List<String> complaints = browser.complaints();
    closeTab();
    assertThat(complaints).isEmpty();
  }

  @AfterAll
  void stop() throws Exception {
    IOUtils.closeAll(browser, server, desk);
  }

  @Test
  void scrollsSortsFiltersAndExportsWithTheViewInTheAddress() throws IOException {
    assertThat(browser.driver.getCurrentUrl()).doesNotContain("token");
    openTheBlotter();
    assertThat(browser.rows()).hasSizeBetween(10, 40).startsWith("0 VOD.L 9007199254740993 70.5");
    assertThat(decimalPoints()).as("where the bids' points stand").hasSize(1);
    browser.photograph("grid");

    browser.driver.executeScript("document.querySelector('.sheet').scrollTop = 24 * 1500");
    eventually(() -> assertThat(browser.rows()).startsWith("1500 VOD.L 15000 70.5"));
    browser.click("size");
    browser.click("size");
    browser.find("[aria-label='Filter ric']").sendKeys("bp");
    browser.click("Columns");
    browser.find(".menu label:last-child").click();
    browser.photograph("columns");
    browser.driver.navigate().refresh();
    eventually(() -> assertThat(browser.text(".size")).isEqualTo("1,000 of 3,000 rows"));
    assertThat(browser.driver.getCurrentUrl()).contains("desc=size", "filter.ric=bp");

    browser.click("Export");
    browser.click("CSV");
    eventually(() -> assertThat(downloads.resolve("blotter.csv")).exists());
    assertThat(Files.readAllLines(downloads.resolve("blotter.csv")))
        .hasSize(1001)
        .startsWith("\ufeffid,ric,size", "2998,BP.L,29980");
  }

  @Test
  void worksByKeyboardAndSaysWhyNoRowsAreShown() throws IOException {
    browser.press("]");
    eventually(() -> assertThat(browser.text(".size")).isEqualTo("3,000 rows"));
    browser.press(Keys.END);
    eventually(() -> assertThat(browser.text("#cursor")).isEqualTo("2999"));
    browser.press(Keys.ARROW_RIGHT, "s");
    eventually(() -> assertThat(browser.rows()).startsWith("1 BP.L 10 471.25"));
    browser.press(Keys.ARROW_RIGHT, "/", "<0");
    eventually(() -> assertThat(browser.text(".state")).isEqualTo("No row passes the filters."));
    browser.press("x");
    eventually(
        () ->
            assertThat(browser.text(".notice"))
                .isEqualTo("Cannot filter size: \"0x\" is not a number"));
    browser.photograph("bad-filter");
    browser.press(Keys.ESCAPE, "?");
    assertThat(browser.text("dialog")).contains("Sort by this column");
    browser.photograph("keys");
    browser.press(Keys.ESCAPE);

    browser.click("fills");
    eventually(() -> assertThat(browser.text(".state")).contains("Waiting", "has no topic"));
    desk.create("fills");
    eventually(() -> assertThat(browser.text(".state")).isEqualTo("This table has no rows yet."));
  }

  @Test
  void aChangedCellFlashesAndTextStaysText() {
    browser.click("prices");
    eventually(() -> assertThat(browser.rows()).hasSize(4));
    desk.send("prices", "BT.L", "{'bid': 144.5}");
    eventually(() -> assertThat(browser.text("[data-flash]")).isEqualTo("144.5"));
    assertThat(browser.text("[data-flash=up]")).isEqualTo("144.5");
    desk.send("prices", "BT.L", "{'bid': 143.0}");
    eventually(() -> assertThat(browser.text("[data-flash=down]")).isEqualTo("143.0"));

    browser.click("rates");
    eventually(() -> assertThat(browser.rows()).containsExactly("30 " + MARKUP));
    assertThat(browser.text("th")).isEqualTo("days | <b>rate</b>");
  }

  @Test
  void aTicketTicksShowsARefusalAtItsCellAndEndsWithItsTab() throws IOException {
    openTheBlotter();
    browser.click("Dark");
    browser.press("t", "NEW.L", Keys.TAB, "500", Keys.ENTER, "BP.L");
    eventually(() -> assertThat(browser.text(".lines tbody")).contains("not in prices", "471.25"));
    desk.send("prices", "NEW.L", "{'bid': 12.75}");
    eventually(() -> assertThat(browser.text(".lines tbody .number")).startsWith("12.75 | 471.25"));
    desk.send("prices", "NEW.L", null);
    eventually(() -> assertThat(browser.text(".lines tbody")).contains("not in prices"));
    browser.photograph("ticket");

    browser.find("option[value=rates]").click();
    browser.find(".lines input").sendKeys("a month");
    eventually(
        () ->
            assertThat(browser.text("[aria-invalid=true] + .refusal"))
                .isEqualTo("\"a month\" does not fit the type INT"));
    browser.photograph("refusal");
    browser.click("Light");

    String session = desk.sessionOf("a month");
    assertThat(browser.complaints()).isEmpty();
    closeTab();
    openATab();
    eventually(() -> assertThat(desk.sessionCommands()).contains(session + " {\"op\":\"close\"}"));
  }

  @Test
  void saysThatTheConnectionIsLostAndGoesOnWithoutAReload() throws IOException {
    openTheBlotter();
    browser.press("t", "RIO.L", Keys.ESCAPE, Keys.END);
    eventually(() -> assertThat(browser.rows()).endsWith("2999 RIO.L 29990 5123.125"));
    browser.driver.executeScript("window.notReloaded = true");
    int port = server.address().getPort();
    server.close();
    eventually(() -> assertThat(browser.text("#status")).isEqualTo("Connection lost"));
    browser.photograph("lost");

    desk.send("orders", 2999, "{'ric': 'RIO.L', 'size': 1}");
    server = desk.serve(new ViewServer.Options("127.0.0.1", port, null, null, 10));
    eventually(() -> assertThat(browser.text("#banner")).contains("needs the token"));
    String tab = browser.driver.getWindowHandle();
    openATab();
    browser.driver.close();
    browser.driver.switchTo().window(tab);
    eventually(() -> assertThat(browser.rows()).endsWith("2999 RIO.L 1 5123.125"));
    eventually(() -> assertThat(browser.text(".lines tbody .number")).startsWith("5123.125"));
    assertThat(browser.driver.executeScript("return window.notReloaded")).isEqualTo(true);
    desk.send("orders", 2999, "{'ric': 'RIO.L', 'size': 29990}");
    eventually(() -> assertThat(browser.rows()).endsWith("2999 RIO.L 29990 5123.125"));
  }

  /** Last, since it stops the job. */
  @Test
  @Order(Order.DEFAULT + 1)
  void theOverviewHasTheGraphItsFiguresAndRejectsAndSaysThatTheJobHasStopped() throws IOException {
    eventually(() -> assertThat(browser.text("#status")).isEqualTo("Live"));
    desk.send("prices", "BAD.L", "{'bid': '" + MARKUP + "'}");
    eventually(() -> assertThat(browser.text(".rejects tbody tr")).contains("prices", MARKUP));
    eventually(
        () ->
            assertThat(browser.text(".box[href$=prices] .figures"))
                .endsWith("0 behind 1 rejects "));
    assertThat(browser.driver.findElements(By.cssSelector(".graph path"))).hasSize(2);
    browser.photograph("overview");

    desk.stopJob();
    eventually(() -> assertThat(browser.text("#status")).isEqualTo("Job stopped"));
    IntStream.range(0, 3).forEach(tick -> desk.send("prices", "VOD.L", "{'bid': 1}"));
    eventually(() -> assertThat(browser.text(".box[href$=prices] .figures")).contains("3 behind"));
    browser.photograph("stopped");

    PipelineStatus.Partition stalled =
        new PipelineStatus.Partition(2, 0, 0, 0, PartitionState.STALLED, null);
    desk.report(
        new PipelineStatus.Table(
            "orders", null, PartitionState.STALLED, null, 9L, 1200, 0, 0, List.of(stalled)));
    eventually(
        () ->
            assertThat(browser.text(".box[href$=orders]"))
                .contains("1,200 rows/s", "stalled: partition 2"));
    browser.photograph("stalled");
  }

  private void openTheBlotter() {
    browser.click("blotter");
    eventually(() -> assertThat(browser.text(".size")).isEqualTo("3,000 rows"));
  }

  private List<?> decimalPoints() {
    return (List<?>)
        browser.driver.executeScript(
            """
            return [...new Set([...document.querySelectorAll('.sheet tbody td:nth-child(4)')].map(cell => {
              const point = new Range();
              point.setStart(cell.firstChild, cell.textContent.indexOf('.'));
              point.collapse(true);
              return Math.round(point.getBoundingClientRect().left);
            }))];
            """);
  }

  private void closeTab() {
    browser.driver.close();
    browser.driver.switchTo().window(browser.driver.getWindowHandles().iterator().next());
  }
}
