package dev.tenon.jobs.live;

import dev.tenon.jobs.broker.DevelopmentBroker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** What a release left on disk, a broker's data included, as a zip among the test resources. */
final class StoredArchive {
  private static final Map<String, String> KEEP_FOR_GOOD =
      Map.of(
          "log.retention.ms",
          "-1",
          "log.cleaner.delete.retention.ms",
          Long.toString(Long.MAX_VALUE / 2));

  private StoredArchive() {}

  /** A broker on the folder's data, from which no record expires however old the archive gets. */
  static DevelopmentBroker broker(Path folder) throws IOException {
    return DevelopmentBroker.start(0, folder.resolve("broker"), KEEP_FOR_GOOD);
  }

  static void unpack(String name, Path folder) throws IOException {
    Path copy = folder.resolve("stored.zip");
    try (InputStream archive = StoredArchive.class.getResourceAsStream("/savepoints/" + name)) {
      Files.copy(archive, copy);
    }
    try (java.nio.file.FileSystem zip = FileSystems.newFileSystem(copy)) {
      copy(zip.getPath("/"), folder);
    }
  }

  /** Takes folders by their names in the archive. */
  static void pack(Map<String, Path> folders, Path archive) throws IOException {
    try (java.nio.file.FileSystem zip =
        FileSystems.newFileSystem(archive, Map.of("create", true))) {
      for (Map.Entry<String, Path> folder : folders.entrySet()) {
        copy(folder.getValue(), zip.getPath(folder.getKey()));
      }
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path target = to.resolve(from.relativize(file).toString());
        Files.createDirectories(target.getParent());
        Files.copy(file, target);
      }
    }
  }
}
