package dev.tenon.jobs.file;

import java.net.URI;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** The local files under another scheme, so that they are reached through Flink's API alone. */
public final class MirrorFileSystem extends LocalFileSystem {
  static final String SCHEME = "mirror";

  @Override
  public URI getUri() {
    return URI.create(SCHEME + ":///");
  }

  /** Found by Flink as a service. */
  public static final class Factory implements FileSystemFactory {
    @Override
    public String getScheme() {
      return SCHEME;
    }

    @Override
    public FileSystem create(URI uri) {
      return new MirrorFileSystem();
    }
  }
}
