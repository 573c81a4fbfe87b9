package dev.tenon.server;

import static org.junit.jupiter.api.Assumptions.abort;

import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The headless Chromium that is on the PATH. */
final class Chromium implements AutoCloseable {
  final RemoteWebDriver driver;
  private final ChromeDriverService service;

  Chromium(Path downloads) throws IOException {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(require("chromium"))
            .addArguments(
                "--headless",
                "--window-size=1280,800",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .setExperimentalOption(
                "prefs", Map.of("download.default_directory", downloads.toString()));
    if (new UnixSystem().getUid() == 0) {
      options.addArguments("--no-sandbox");
    }
    service =
        new ChromeDriverService.Builder().usingDriverExecutable(require("chromedriver")).build();
    service.start();
    driver = new RemoteWebDriver(service.getUrl(), options, false);
  }

  /** Skips the calling tests, and says so, unless there is a browser. */
  static void assumeInstalled() {
    require("chromium");
    require("chromedriver");
  }

  private static File require(String program) {
    for (String directory : System.getenv("PATH").split(File.pathSeparator, -1)) {
      File file = new File(directory, program);
      if (file.canExecute()) {
        return file;
      }
    }
    String reason = "The browser tests are skipped: " + program + " is not on the PATH.";
    System.err.println(reason);
    return abort(reason);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  void click(String label) {
    driver
        .findElement(
            By.xpath("//*[self::button or self::a or self::label][text()='" + label + "']"))
        .click();
  }

  /** Types wherever the focus is. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** The text of the visible elements that match, with " | " between them. */
  String text(String selector) {
    return (String)
        driver.executeScript(
            "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
                + ".map(e => e.textContent).join(' | ')",
            selector);
  }

  /** The rows that the grid shows, with spaces between their cells. */
  @SuppressWarnings("unchecked")
  List<String> rows() {
    return (List<String>)
        driver.executeScript(
            "return [...document.querySelectorAll('.sheet tbody tr')]"
                + ".map(row => [...row.cells].map(cell => cell.textContent).join(' ').trim())");
  }

  /** What the console has said since the last call, but for connections that a test has cut. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("/socket"))
        .toList();
  }

  /** Keeps a picture in {@code target/screenshots}, for a person to look at. */
  void photograph(String name) throws IOException {
    Path folder = Files.createDirectories(Path.of("target/screenshots"));
    Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    try (service) {
      driver.quit();
    }
  }
}
