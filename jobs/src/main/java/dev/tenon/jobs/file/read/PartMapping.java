package dev.tenon.jobs.file.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.FileScan;
import dev.tenon.jobs.file.discover.InputPart;
import dev.tenon.jobs.file.infer.ColumnTypes;
import dev.tenon.jobs.file.infer.PartLayout;
import dev.tenon.jobs.file.infer.TypeScan;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.operators.batch.block.BatchAligner;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import dev.tenon.schemas.text.Punctuation;
import dev.tenon.schemas.text.SampledType;
import dev.tenon.schemas.text.TextHints;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Conversion;
import dev.tenon.schemas.values.TypeFamily;
import dev.tenon.schemas.values.ValuePrinter;
import dev.tenon.schemas.values.ValueReader;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of one file into rows of its input: columns lined up, types widened or declared,
 * folders' values added.
 */
public final class PartMapping implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TableSchema table;
  private final boolean[] wanted;
  private final List<Fill> fills = new ArrayList<>();
  private final List<Check> checks = new ArrayList<>();
  private final List<GuessCheck> guesses = new ArrayList<>();
  private final int[] copiedFrom;
  private final List<Fill> constants = new ArrayList<>();
  private final boolean asIs;
  private final boolean changesValues;
  private final ReadOptions options;

  /** Sets one field of the input's row from the file's row. */
  private interface Fill extends Serializable {
    void apply(BinaryRowData own, RowWriter row);
  }

  /** Text that is stored as it is, but has to fit the type that the user declared. */
  private record Check(int field, Column column) implements Serializable {}

  PartMapping(FileScan scan, int part, Predicate<String> used) {
    PartLayout layout = scan.input().layout();
    ColumnTypes types = scan.input().types();
    InputPart file = layout.parts().get(part);
    table = scan.schema();
    options = scan.input().options();
    wanted = new boolean[file.columns().size()];
    copiedFrom = new int[table.width()];
    Arrays.fill(copiedFrom, -1);
    boolean same = wanted.length == table.width();
    boolean changes = false;
    for (int position = 0; position < table.width(); position++) {
      Column target = table.column(position);
      int field = layout.field(part, position);
      same &= field == position;
      SampledType guess = types.guessOf(position);
      if (guess != null && field >= 0) {
        wanted[field] = true;
        guesses.add(
            new GuessCheck(
                "column " + UserException.quote(target.name()) + " of " + table.label(),
                field,
                guess));
      }
      if (!used.test(target.name())) {
        continue;
      }
      Column text = Objects.requireNonNullElse(types.settledText(position), target);
      String folder = layout.folder(part, position);
      if (folder != null) {
        Fill constant = constant(position, folder, text);
        fills.add(constant);
        constants.add(constant);
      } else if (field >= 0) {
        wanted[field] = true;
        Column own = file.columns().get(field);
        ColumnRef source =
            new ColumnRef(
                TableSchema.of(file.file().label(), List.of(TypeScan.isUntyped(own) ? text : own)),
                0);
        Fill change = change(position, field, source, types.isDeclared(position));
        fills.add(change != null ? change : copy(position, field));
        copiedFrom[position] = field;
        changes |= change != null;
      }
      if (types.isDeclared(position)
          && target.text() != null
          && !target.type().is(LogicalTypeFamily.CHARACTER_STRING)) {
        checks.add(new Check(position, target));
      }
    }
    asIs = same && !changes && constants.isEmpty();
    changesValues = changes || !checks.isEmpty();
    if (asIs) {
      fills.clear();
    }
  }

  private static Fill copy(int position, int field) {
    return (own, row) -> row.copy(position, own, field);
  }

  private Fill constant(int position, String folder, Column text) {
    Column target = table.column(position);
    TextForm form = Objects.requireNonNullElse(text.text(), TextForm.of(TextForm.Kind.DECLARED));
    if (target.text() != null) {
      byte[] bytes = folder.getBytes(UTF_8);
      return (own, row) -> row.setBytes(position, bytes, 0, bytes.length);
    }
    return (own, row) -> row.set(position, parse(folder, target, form));
  }

  /** Null if the file's field can be copied. */
  private @Nullable Fill change(int position, int field, ColumnRef source, boolean declared) {
    Column target = table.column(position);
    Column from = source.column();
    if (ScanPiece.plain(from.named(target.name())).equals(ScanPiece.plain(target))
        || (from.text() != null && target.text() != null && !from.is(TextForm.Kind.JSON))) {
      return null;
    }
    int[] only = {field};
    boolean counted =
        TypeFamily.of(from) == TypeFamily.NUMBER && TypeFamily.of(target) == TypeFamily.TIME;
    if (declared || counted) {
      ValueReader values = new ValueReader(source.table(), 0);
      List<TimeFormat> formats =
          new TextHints(options.timeFormat(), options.zone(), Punctuation.UNKNOWN).timeFormats();
      TextForm form =
          from.text() != null
              ? from.text()
              : TextForm.declared(target.type(), false, formats.get(0));
      boolean eitherOrder =
          from.text() == null && formats.size() > 1 && TypeFamily.of(target) == TypeFamily.TIME;
      return (own, row) -> {
        Object value = values.read(ProjectedRowData.from(only).replaceRow(own));
        if (value != null) {
          String text =
              value instanceof byte[] bytes
                  ? utf8(bytes, target)
                  : ValuePrinter.print(value, from.type());
          if (eitherOrder
              && !Objects.equals(
                  TimeText.parse(text, TimeFormat.DAY_FIRST),
                  TimeText.parse(text, TimeFormat.YEAR_FIRST))) {
            throw target.blame(
                new UserException(UserException.quote(text) + " does not start with its year")
                    .hint("give the order with --time-format day-first or month-first"));
          }
          row.set(position, options.nulls().contains(text) ? null : parse(text, target, form));
        }
      };
    }
    Conversion conversion = Conversion.between(source, target, options.zone());
    return conversion == null
        ? null
        : (own, row) ->
            row.set(position, conversion.apply(ProjectedRowData.from(only).replaceRow(own)));
  }

  private static String utf8(byte[] bytes, Column target) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new UserException(
          "column " + UserException.quote(target.name()) + " holds bytes that are not UTF-8 text",
          e);
    }
  }

  private static @Nullable Object parse(CharSequence text, Column column, TextForm form) {
    try {
      return column.type().getChildren().isEmpty()
          ? TextParser.parse(text, column.type(), form)
          : JsonDocuments.readValue(text.toString(), column.type(), form.timeFormat().zone());
    } catch (UserException e) {
      throw column.blame(e);
    }
  }

  /** What the file's batches must be shown to. Types are guessed only where no value changes. */
  List<GuessCheck> guesses() {
    return guesses;
  }

  ReadOptions options() {
    return options;
  }

  TableSchema table() {
    return table;
  }

  /** Which of the file's columns have to be read. */
  public boolean[] wanted() {
    return wanted;
  }

  /** Whether values have to be converted or checked, which is done row by row. */
  boolean changesValues() {
    return changesValues;
  }

  /** For a mapping that changes no value: turns the file's batches into the input's. */
  UnaryOperator<ColumnBatch> ofBatches() {
    if (asIs) {
      return own -> own;
    }
    RowWriter writer = new RowWriter(table);
    writer.start();
    constants.forEach(fill -> fill.apply(new BinaryRowData(0), writer));
    return new BatchAligner(table, copiedFrom, writer.toBytes())::align;
  }

  /** The input's row, built with the writer unless the file's own will do. */
  public BinaryRowData apply(BinaryRowData own, RowWriter writer) {
    BinaryRowData row = own;
    if (!asIs) {
      writer.start();
      for (Fill fill : fills) {
        fill.apply(own, writer);
      }
      row = writer.finish();
    }
    for (int i = 0; i < checks.size(); i++) {
      Check check = checks.get(i);
      if (!row.isNullAt(check.field)) {
        parse(
            new Utf8View(row.getString(check.field)),
            check.column,
            requireNonNull(check.column.text()));
      }
    }
    return row;
  }
}
