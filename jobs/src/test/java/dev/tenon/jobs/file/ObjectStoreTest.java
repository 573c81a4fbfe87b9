package dev.tenon.jobs.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.local.LocalDataOutputStream;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectStoreTest {
  /** Is called with each file that is about to be uploaded or copied, and may fail. */
  private static volatile Store.Watcher watcher = target -> {};

  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
    folder.write("old.csv", "id\n1\n");
    folder.write("new.csv", "id\n2\n");
  }

  @AfterEach
  void stopWatching() {
    watcher = target -> {};
  }

  private String stored(String name) {
    return "oss://" + folder.path + "/" + name;
  }

  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out/"})
  void theOldOutputOutlastsAFailedUpload(String name) throws Exception {
    folder.copy("old.csv", stored(name));
    List<String> before = folder.files();
    watcher =
        target -> {
          if (target.matches(".*/work/(out\\.csv|out/part.*)")) {
            throw new IOException("connection reset");
          }
        };
    assertThatThrownBy(() -> folder.copy("new.csv", stored(name)))
        .hasMessageContainingAll(name, "connection reset");
    assertThat(folder.files()).isEqualTo(before);
    assertThat(folder.read(stored(name))).isEqualTo("id\n1\n");
    stopWatching();
    folder.copy("new.csv", stored(name));
    assertThat(folder.read(stored(name))).isEqualTo("id\n2\n");
  }

  @Test
  void aDirectoryIsRefusedWhileItsPartsChange() throws Exception {
    folder.copy("old.csv", stored("out/"));
    List<Throwable> refusals = new ArrayList<>();
    watcher =
        target -> {
          if (target.contains("/out/part")) {
            refusals.add(catchThrowable(() -> folder.read(stored("out"))));
            assertThat(folder.path.resolve("out/_SUCCESS")).doesNotExist();
          }
        };
    folder.copy("new.csv", stored("out/"));
    assertThat(refusals)
        .isNotEmpty()
        .allSatisfy(refusal -> assertThat(refusal).hasMessageContaining("replacing its parts"));
    assertThat(folder.path.resolve("out/_SUCCESS")).exists();
  }

  /** Local files that appear when they are closed, and are renamed by copying. */
  public static final class Store extends LocalFileSystem implements FileSystemFactory {
    interface Watcher {
      void before(String target) throws IOException;
    }

    @Override
    public String getScheme() {
      return "oss";
    }

    @Override
    public URI getUri() {
      return URI.create("oss:///");
    }

    @Override
    public FileSystem create(URI uri) {
      return this;
    }

    @Override
    public FSDataOutputStream create(org.apache.flink.core.fs.Path path, WriteMode mode)
        throws IOException {
      Path target = pathToFile(path).toPath();
      Path upload = Files.createTempFile("upload", null);
      return new LocalDataOutputStream(upload.toFile()) {
        @Override
        public void close() throws IOException {
          super.close();
          if (Files.exists(upload)) {
            try {
              copy(upload, target);
            } finally {
              Files.delete(upload);
            }
          }
        }
      };
    }

    @Override
    public boolean rename(org.apache.flink.core.fs.Path from, org.apache.flink.core.fs.Path to)
        throws IOException {
      copy(pathToFile(from).toPath(), pathToFile(to).toPath());
      return delete(from, false);
    }

    private static void copy(Path from, Path to) throws IOException {
      watcher.before(to.toString());
      Files.createDirectories(to.getParent());
      Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
