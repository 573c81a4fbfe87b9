package dev.tenon.jobs.file.write;

import dev.tenon.jobs.file.discover.FileListing;
import dev.tenon.jobs.file.format.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;

/**
 * Puts an output in place where a rename is a copy and a delete for each file. What such a store
 * does in one step is to show a file once its upload is complete.
 */
final class ObjectStores {
  private static final Set<String> SCHEMES =
      Set.of("s3", "s3a", "s3n", "s3p", "gs", "oss", "wasb", "wasbs", "cos", "cosn", "obs");
  private static final String SUCCESS = "_SUCCESS";

  private ObjectStores() {}

  static boolean holds(Location location) {
    return SCHEMES.contains(location.uri().getScheme().toLowerCase(Locale.ROOT));
  }

  /** The old file stays until the new one is whole. */
  static void replaceFile(Location target, Location finished) throws IOException {
    try (InputStream in = finished.open()) {
      // Closing completes the upload, so after a failure the stream is left open.
      OutputStream out = target.create();
      in.transferTo(out);
      out.close();
    }
  }

  /**
   * The new parts go beside the old ones, under other names, and only then are those deleted.
   * Meanwhile Tenon refuses the directory, and it has no {@code _SUCCESS} for other readers.
   */
  static void replaceParts(Location target, Location finished) throws IOException {
    List<Location> old = target.exists() ? target.list() : List.of();
    Location unfinished = target.child(FileListing.UNFINISHED);
    Location success = target.child(SUCCESS);
    target.makeDirectories();
    unfinished.create().close();
    success.delete();
    String run = "-" + UUID.randomUUID();
    List<Location> added = new ArrayList<>();
    try {
      for (Location part : finished.list()) {
        Location named = target.child(part.name().replaceFirst("(?=\\.)", run));
        added.add(named);
        part.moveTo(named);
      }
    } catch (IOException e) {
      for (Location part : added) {
        part.delete();
      }
      if (old.contains(success)) {
        success.create().close();
      }
      if (!old.contains(unfinished)) {
        unfinished.delete();
      }
      throw e;
    }
    for (Location part : old) {
      if (!part.equals(unfinished)) {
        part.delete();
      }
    }
    unfinished.delete();
    success.create().close();
  }
}
