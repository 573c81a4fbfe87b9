package dev.tenon.jobs.batch;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The file that {@code --report} names. */
final class ReportFile {
  private final Path path;

  /** Refuses a path that cannot be written, before the job runs. */
  ReportFile(String name, Path directory) {
    path = directory.resolve(name);
    Path parent = path.getParent();
    if (Files.isDirectory(path)
        || parent == null
        || !Files.isDirectory(parent)
        || !Files.isWritable(Files.exists(path) ? path : parent)) {
      throw new UserException("cannot write the report to " + name)
          .hint("give a file in a directory that exists and can be written");
    }
  }

  void write(Map<String, Object> report) throws IOException {
    Files.writeString(
        path,
        new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(report) + "\n");
  }
}
