package dev.tenon.jobs.kafka.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Prints rows through one generator, since making one costs more than printing a small row. */
final class JsonRecordWriter {
  private static final JsonFactory JSON = new JsonFactory().setRootValueSeparator(null);

  private final JsonPrinter printer;
  private final ByteArrayBuilder bytes = new ByteArrayBuilder();
  private @Nullable JsonGenerator idle;

  JsonRecordWriter(JsonPrinter printer) {
    this.printer = printer;
  }

  byte[] bytes(RowData row) {
    try {
      JsonGenerator json = idle != null ? idle : JSON.createGenerator(bytes);
      // A row that is refused halfway takes the generator with it.
      idle = null;
      bytes.reset();
      json.writeStartObject();
      printer.writeFields(row, json);
      json.writeEndObject();
      json.flush();
      idle = json;
      return bytes.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
