package dev.tenon.jobs.file.infer;

import dev.tenon.jobs.file.discover.FilePiece;
import dev.tenon.jobs.file.discover.InputPart;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.EpochEvidence;
import dev.tenon.schemas.values.TypeFamily;
import dev.tenon.schemas.values.ValueReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.data.DecimalData;

/**
 * Finds the units in which a column of numbers seems to count from 1970. A file's own numbers are
 * read only where its statistics leave that open.
 */
public final class EpochScan {
  /** A value that shows a unit, and where it is. */
  public record Finding(String column, EpochEvidence.Example example, Supplier<String> place) {
    @Override
    public String toString() {
      return "%s holds %d, in %s"
          .formatted(place.get(), example.count(), Choices.spell(example.unit()));
    }
  }

  private EpochScan() {}

  /** Refuses numbers that would be compared as they are, although they count in different units. */
  public static void refuseMixed(List<Finding> findings) {
    for (Finding other : findings) {
      Finding first = findings.get(0);
      if (other.example.unit() != first.example.unit()) {
        throw new UserException(
                "the times in column %s look like epochs in different units: %s, and %s"
                    .formatted(UserException.quote(other.column), first, other))
            .hint(
                "read each by its size with --time-format epoch, or as plain numbers with --type "
                    + UserException.shellWord(other.column + "=BIGINT"));
      }
    }
  }

  /** Of the parts that store the column as numbers. */
  static List<Finding> ofStored(PartLayout layout, int column) {
    List<Finding> findings = new ArrayList<>();
    for (int number = 0; number < layout.parts().size(); number++) {
      Column own = layout.own(number, column);
      if (own != null && own.text() == null && TypeFamily.of(own) == TypeFamily.NUMBER) {
        InputPart part = layout.parts().get(number);
        EpochEvidence evidence = scan(part, layout.field(number, column));
        if (evidence.isRuledOut()) {
          return List.of();
        }
        evidence
            .examples()
            .forEach(example -> findings.add(new Finding(own.name(), example, part.file()::label)));
      }
    }
    return findings;
  }

  private static EpochEvidence scan(InputPart part, int field) {
    EpochEvidence evidence = new EpochEvidence();
    List<FilePiece> open =
        part.pieces(
            (column, least, greatest) -> {
              if (!column.equals(part.columns().get(field)) || least == null || greatest == null) {
                return !column.equals(part.columns().get(field));
              }
              evidence.add(whole(least), 0);
              evidence.add(whole(greatest), 0);
              return whole(least) <= 0 && whole(greatest) > 0;
            });
    boolean[] wanted = new boolean[part.schema().width()];
    wanted[field] = true;
    ValueReader values = new ValueReader(part.schema(), field);
    for (int i = 0; i < open.size() && !evidence.isRuledOut(); i++) {
      open.get(i)
          .visit(
              wanted,
              (row, mark) -> {
                Object value = values.read(row);
                evidence.add(value == null ? 0 : whole(value), 0);
                return !evidence.isRuledOut();
              });
    }
    return evidence;
  }

  private static long whole(Object number) {
    return number instanceof DecimalData decimal
        ? decimal.toBigDecimal().longValue()
        : ((Number) number).longValue();
  }
}
