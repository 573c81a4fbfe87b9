package dev.tenon.jobs.file.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One JSON object on each line or, in reading, one array of them. Any object may bring a new name,
 * so opening a file reads all of it.
 */
public final class JsonLinesFormat implements Format {
  @Override
  public Part open(StoredFile file, Opening opening) throws IOException {
    TextFile text = TextFile.of(file, opening);
    List<String> nulls = opening.options().nulls();
    boolean array = JsonObjectArray.isOne(text);
    List<Long> cuts = array ? List.of(0L, TextFile.END) : text.cuts(0, opening.pieceBytes());
    List<JsonObjects.Stretch> stretches =
        IntStream.range(1, cuts.size())
            .mapToObj(i -> new JsonObjects.Stretch(text, array, cuts.get(i - 1), cuts.get(i)))
            .toList();
    List<JsonSurvey> surveys =
        InParallel.map(stretches.size(), i -> JsonSurvey.of(stretches.get(i), nulls));
    JsonSurvey whole = new JsonSurvey();
    surveys.forEach(whole::merge);
    TableSchema schema = TableSchema.of(text.label(), whole.columns());
    if (schema.width() == 0) {
      throw new UserException(text.label() + " is empty: it has no object with a field");
    }
    List<Piece> pieces =
        IntStream.range(0, surveys.size())
            .<Piece>mapToObj(
                i -> new JsonPiece(stretches.get(i), schema, nulls, surveys.get(i).rows()))
            .toList();
    return new Part.Fixed(
        schema, new BatchTable.Size(whole.rows(), text.estimatedBytes()), Map.of(), pieces);
  }

  @Override
  public Encoding encoding(TableSchema table) {
    return new JsonEncoding(new JsonPrinter(table), table.width());
  }

  private record JsonEncoding(JsonPrinter printer, int width) implements Encoding.Sequential {
    @Override
    public byte[] header() {
      return new byte[0];
    }

    @Override
    public Encoding.Writer blocks(OutputStream out) throws IOException {
      JsonGenerator json =
          new JsonFactory()
              .createGenerator(out)
              .setRootValueSeparator(null)
              .enable(JsonGenerator.Feature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
              .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
      return new Encoding.Writer() {
        @Override
        public void write(Block block) throws IOException {
          for (Block.Cursor rows = block.cursor(); rows.next(); ) {
            json.writeStartObject();
            printer.writeFields(rows.row(), json);
            json.writeEndObject();
            json.writeRaw('\n');
          }
          json.flush();
        }

        @Override
        public void close() throws IOException {
          json.close();
        }
      };
    }
  }
}
