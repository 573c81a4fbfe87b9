package dev.tenon.jobs.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** The directory against which a pipeline's relative paths are resolved. */
public record BaseDirectory(Path path) {
  public String base() {
    return path.toString();
  }

  /** A URI as it is; anything else as an absolute path. */
  public String locate(String name) {
    return name.matches("[a-zA-Z][\\w+.-]+:/.*") ? name : resolve(name).toString();
  }

  /** The text of a pipeline or schema file. */
  public String read(String name) {
    try (InputStream in = Files.newInputStream(resolve(name))) {
      byte[] bytes = in.readNBytes(Limits.PIPELINE_BYTES + 1);
      if (bytes.length > Limits.PIPELINE_BYTES) {
        throw new UserException(name + " is larger than 4 MiB, which is the limit");
      }
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (NoSuchFileException e) {
      throw new UserException("cannot read " + name + ": there is no such file", e);
    } catch (AccessDeniedException e) {
      throw new UserException("cannot read " + name + ": permission denied", e);
    } catch (CharacterCodingException e) {
      throw new UserException("cannot read " + name + ": it is not UTF-8", e)
          .hint("save it as UTF-8");
    } catch (IOException e) {
      throw new UserException("cannot read " + name + ": " + e.getMessage(), e);
    }
  }

  private Path resolve(String name) {
    try {
      return path.resolve(name);
    } catch (InvalidPathException e) {
      throw new UserException(UserException.quote(name) + " is not a path: " + e.getReason(), e);
    }
  }
}
