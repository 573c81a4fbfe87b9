package dev.tenon.jobs.connector;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.syntax.OptionValue;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Reads the Flink SQL types that users declare. */
public final class TypeSyntax {
  private static final Set<LogicalTypeRoot> UNSUPPORTED =
      EnumSet.of(
          LogicalTypeRoot.UNRESOLVED,
          LogicalTypeRoot.NULL,
          LogicalTypeRoot.TIMESTAMP_WITH_TIME_ZONE,
          LogicalTypeRoot.INTERVAL_DAY_TIME,
          LogicalTypeRoot.INTERVAL_YEAR_MONTH,
          LogicalTypeRoot.MULTISET,
          LogicalTypeRoot.VARIANT,
          LogicalTypeRoot.DESCRIPTOR);

  /** Parsing these would load the Java classes that they name. */
  private static final Pattern NAMES_A_CLASS =
      Pattern.compile("(?i)\\b(RAW|LEGACY|STRUCTURED)\\s*[(<]");

  private TypeSyntax() {}

  public static Map<String, LogicalType> columns(List<OptionValue.Entry> entries) {
    Map<String, LogicalType> types = new LinkedHashMap<>();
    entries.forEach(entry -> types.put(entry.key(), entry.value().scalar().as(TypeSyntax::parse)));
    return types;
  }

  private static LogicalType parse(String text) {
    int depth = 0;
    for (int i = 0; i < text.length(); i++) {
      depth += text.charAt(i) == '<' ? 1 : text.charAt(i) == '>' ? -1 : 0;
      if (depth > Limits.NESTING) {
        throw new UserException(
            "the type is nested more than " + Limits.NESTING + " deep, which is the limit");
      }
    }
    try {
      if (!NAMES_A_CLASS.matcher(text).find()) {
        // In Flink's parser a VARCHAR without a length holds one character.
        LogicalType type =
            LogicalTypeParser.parse(
                text.strip().equalsIgnoreCase("VARCHAR") ? "STRING" : text,
                TypeSyntax.class.getClassLoader());
        if (isSupported(type)) {
          return type;
        }
      }
      throw refusal(text);
    } catch (ValidationException | TableException e) {
      throw refusal(text);
    }
  }

  private static boolean isSupported(LogicalType type) {
    return !UNSUPPORTED.contains(type.getTypeRoot())
        && type.getChildren().stream().allMatch(TypeSyntax::isSupported);
  }

  private static UserException refusal(String text) {
    return new UserException(UserException.quote(text) + " is not a column type")
        .hint(
            "the types are STRING, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL(p, s), DATE, TIME,")
        .hint("TIMESTAMP(p), TIMESTAMP_LTZ(p), BYTES, ARRAY<t>, MAP<k, v> and ROW<name t, ..>");
  }
}
