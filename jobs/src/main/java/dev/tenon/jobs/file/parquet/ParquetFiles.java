package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.StoredFile;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.crypto.ParquetCryptoRuntimeException;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.SeekableInputStream;

/** Lets Parquet's library work on Flink's files and on plain streams. */
final class ParquetFiles {
  private ParquetFiles() {}

  /** Reads a file's footer. The file stays open until the reader is closed. */
  static ParquetFileReader open(StoredFile file) throws IOException {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withUseHadoopVectoredIo(false)
            .withPageChecksumVerification(true)
            .build();
    Input input = new Input(file);
    SeekableInputStream stream = input.newStream();
    try {
      return ParquetFileReader.open(input, options, stream);
    } catch (ParquetCryptoRuntimeException e) {
      throw new IOException("encrypted Parquet is not supported", e);
    } catch (IOException | RuntimeException e) {
      throw new IOException(
          "it does not end in a Parquet footer; it is cut short, damaged, or in another format", e);
    }
  }

  private record Input(StoredFile file) implements InputFile {
    @Override
    public long getLength() {
      return file.size();
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      FSDataInputStream in = file.open();
      return new DelegatingSeekableInputStream(in) {
        @Override
        public long getPos() throws IOException {
          return in.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          in.seek(position);
        }
      };
    }
  }

  /** A stream as a file that is written once. */
  record Output(OutputStream out) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      CountingOutputStream counted = new CountingOutputStream(out);
      return new DelegatingPositionOutputStream(counted) {
        @Override
        public long getPos() {
          return counted.getByteCount();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
