package dev.tenon.jobs.pipeline.syntax;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.syntax.OptionValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Reads YAML 1.2 into values with places, and fills in {@code ${VARIABLES}}. */
final class YamlReader {
  private static final Pattern VARIABLE =
      Pattern.compile("\\$(\\$?)\\{([A-Za-z_]\\w*)(?::([^}]*))?}");
  private static final Set<String> NOTHING = Set.of("", "~", "null");
  private static final int MOST_VALUES = 2_000_000;

  private final String file;
  private final Map<String, String> environment;
  private int values;

  YamlReader(String file, Map<String, String> environment) {
    this.file = file;
    this.environment = environment;
  }

  OptionValue read(String text) {
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(Limits.PIPELINE_BYTES)
            .setMaxAliasesForCollections(Limits.INPUTS)
            .build();
    try {
      int depth = 0;
      for (Event event : new Parse(settings).parseString(text)) {
        depth +=
            event instanceof CollectionStartEvent
                ? 1
                : event instanceof CollectionEndEvent ? -1 : 0;
        checkDepth(depth, event.getStartMark());
      }
      return convert(
          new Compose(settings)
              .composeString(text)
              .orElseThrow(() -> new UserException("the pipeline is empty").at(file)),
          0);
    } catch (MarkedYamlEngineException e) {
      // The exception's own message quotes the line, which may hold a password.
      throw new UserException("this is not valid YAML: " + e.getProblem())
          .hint(
              "check the indentation, and put quotes around a value that holds { } [ ] # or \": \"")
          .at(place(e.getProblemMark()));
    } catch (YamlEngineException e) {
      throw new UserException("this is not valid YAML: " + e.getMessage()).at(file);
    }
  }

  private void checkDepth(int depth, Optional<Mark> mark) {
    if (depth > Limits.NESTING) {
      throw new UserException(
              "values are nested more than " + Limits.NESTING + " deep, which is the limit")
          .at(place(mark));
    }
  }

  private OptionValue convert(Node node, int depth) {
    checkDepth(depth, node.getStartMark());
    String place = place(node.getStartMark());
    if (++values > MOST_VALUES) {
      throw new UserException("aliases make the pipeline larger than its limit of 4 MiB").at(place);
    }
    if (node instanceof SequenceNode sequence) {
      return new OptionValue.Items(
          sequence.getValue().stream().map(item -> convert(item, depth + 1)).toList(), place);
    }
    if (node instanceof MappingNode mapping) {
      List<OptionValue.Entry> entries = new ArrayList<>();
      for (NodeTuple tuple : mapping.getValue()) {
        String keyPlace = place(tuple.getKeyNode().getStartMark());
        if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
          throw new UserException("a key must be plain text").at(keyPlace);
        }
        add(
            entries,
            new OptionValue.Entry(
                key.getValue(), keyPlace, convert(tuple.getValueNode(), depth + 1)));
      }
      return new OptionValue.Entries(entries, place);
    }
    ScalarNode scalar = (ScalarNode) node;
    return new OptionValue.Scalar(
        scalar.isPlain() && NOTHING.contains(scalar.getValue())
            ? null
            : fill(scalar.getValue(), place),
        place);
  }

  /**
   * YAML cuts {@code {px: DECIMAL(9, 2)}} at its comma, leaving a key without a value. Mends that.
   */
  private static void add(List<OptionValue.Entry> entries, OptionValue.Entry next) {
    OptionValue.Entry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
    if (last != null
        && next.value() instanceof OptionValue.Scalar none
        && none.text() == null
        && last.value() instanceof OptionValue.Scalar start
        && start.text() != null
        && start
                .text()
                .chars()
                .map(c -> c == '(' || c == '<' ? 1 : c == ')' || c == '>' ? -1 : 0)
                .sum()
            != 0) {
      OptionValue whole = new OptionValue.Scalar(start.text() + ", " + next.key(), start.place());
      entries.set(entries.size() - 1, new OptionValue.Entry(last.key(), last.place(), whole));
    } else {
      entries.add(next);
    }
  }

  private String fill(String text, String place) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              if (!match.group(1).isEmpty()) {
                return Matcher.quoteReplacement(match.group().substring(1));
              }
              String value = environment.getOrDefault(match.group(2), match.group(3));
              if (value == null) {
                throw new UserException(
                        "the environment variable " + match.group(2) + " is not set")
                    .hint("set it, or give a default as in ${" + match.group(2) + ":default}")
                    .at(place);
              }
              return Matcher.quoteReplacement(value);
            });
  }

  private String place(Optional<Mark> mark) {
    return mark.map(at -> file + ":" + (at.getLine() + 1) + ":" + (at.getColumn() + 1))
        .orElse(file);
  }
}
