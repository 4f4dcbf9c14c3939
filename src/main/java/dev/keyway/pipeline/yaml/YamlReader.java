package dev.keyway.pipeline.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Reads YAML into {@link ConfigNode}s. Its messages quote no line of the file, which may hold a
 * password.
 */
public final class YamlReader {
  private static final int MOST_BYTES = 2 << 20;
  private static final int DEEPEST = 32;
  private static final int MOST_VALUES = 500_000;
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  private final Path file;
  private final Iterator<Event> events;
  private final Map<Anchor, Anchored> anchors = new HashMap<>();
  private int values;

  private record Anchored(ConfigNode setting, int values) {}

  private YamlReader(Path file, Iterator<Event> events) {
    this.file = file;
    this.events = events;
  }

  public static ConfigNode read(Path file) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MOST_BYTES + 1);
    } catch (IOException e) {
      throw KeywayException.invalid(Storage.cannotRead(file, e), e);
    }
    if (bytes.length > MOST_BYTES) {
      throw KeywayException.invalid(
          file + " is larger than the limit of 2 MB; split it with include or run");
    }
    try {
      Parse parse = new Parse(LoadSettings.builder().build());
      return new YamlReader(
              file, parse.parseInputStream(new ByteArrayInputStream(bytes)).iterator())
          .document();
    } catch (MarkedYamlEngineException e) {
      int line = e.getProblemMark().map(Mark::getLine).orElse(0);
      String written = new String(bytes, UTF_8).lines().skip(line).findFirst().orElse("");
      // The parser's own account quotes the characters that it stumbled over.
      String problem = Secret.isNamedIn(written) ? "" : ": " + e.getProblem();
      throw new ConfigNode.Located(
          KeywayException.invalid("this is not valid YAML" + problem + hint(written)),
          file + ", line " + (line + 1));
    } catch (YamlEngineException e) {
      throw KeywayException.invalid(file + " is not text in UTF-8; save it so", e);
    }
  }

  private static String hint(String line) {
    if (line.startsWith("\t")) {
      return ". Indent with spaces, not tabs";
    }
    if (line.matches(".*[{\\[].*\\$\\{.*")) {
      return ". Inside { } or [ ], put a value with ${...} in quotes: {file: \"${name}\"}";
    }
    if (line.matches(".*\\{.*: +:\\w.*")) {
      return ". Inside { }, put a value that starts with a colon in quotes: {day: \":day\"}";
    }
    return ". Check the indentation, and put a value in quotes if it holds \": \" or starts with a quote or a bracket";
  }

  private ConfigNode document() {
    events.next();
    if (events.next().getEventId() == Event.ID.StreamEnd) {
      throw KeywayException.invalid(file + " is empty");
    }
    ConfigNode root = value(events.next(), "the file", 0);
    events.next();
    Event last = events.next();
    if (last.getEventId() != Event.ID.StreamEnd) {
      throw invalid(last, "a second YAML document begins; keep one in a file");
    }
    return root;
  }

  private ConfigNode value(Event event, String key, int depth) {
    if (depth > DEEPEST) {
      throw invalid(event, "the nesting is deeper than the limit of " + DEEPEST);
    }
    int before = values;
    count(event, 1);
    if (event instanceof AliasEvent alias) {
      Anchored anchored = anchors.get(alias.getAlias());
      if (anchored == null) {
        throw invalid(
            event,
            "a value that starts with * is an alias, and this one has no anchor; put it in quotes");
      }
      count(event, anchored.values());
      return anchored.setting().under(key, line(event));
    }
    ConfigNode setting;
    if (event instanceof ScalarEvent scalar) {
      boolean isNull = scalar.isPlain() && NULLS.contains(scalar.getValue());
      setting =
          new ConfigNode(file, line(event), key, isNull ? null : scalar.getValue(), null, null);
    } else if (event.getEventId() == Event.ID.SequenceStart) {
      setting = new ConfigNode(file, line(event), key, null, items(key, depth), null);
    } else {
      setting = new ConfigNode(file, line(event), key, null, null, entries(depth));
    }
    ((NodeEvent) event)
        .getAnchor()
        .ifPresent(anchor -> anchors.put(anchor, new Anchored(setting, values - before)));
    return setting;
  }

  private void count(Event event, int more) {
    values += more;
    if (values > MOST_VALUES) {
      throw invalid(
          event,
          "with its aliases, the file has more than the limit of " + MOST_VALUES + " values");
    }
  }

  private List<ConfigNode> items(String key, int depth) {
    List<ConfigNode> items = new ArrayList<>();
    for (Event event = events.next();
        event.getEventId() != Event.ID.SequenceEnd;
        event = events.next()) {
      items.add(value(event, key, depth + 1));
    }
    return items;
  }

  private Map<String, ConfigNode> entries(int depth) {
    Map<String, ConfigNode> entries = new LinkedHashMap<>();
    String previous = "";
    for (Event event = events.next();
        event.getEventId() != Event.ID.MappingEnd;
        event = events.next()) {
      if (!(event instanceof ScalarEvent scalar)) {
        throw invalid(
            event, "a key must be plain text; put a value that starts with { or [ in quotes");
      }
      String key = scalar.getValue();
      if (key.chars().filter(next -> next == ')').count()
          > key.chars().filter(next -> next == '(').count()) {
        throw invalid(
            event,
            "inside { }, YAML splits a value at each comma; put one such as \"decimal(10,2)\" in quotes");
      }
      Event next = events.next();
      refuseValueAsKey(scalar, next, previous);
      previous = key;
      if (entries.put(key, value(next, key, depth + 1).under(key, line(event))) != null) {
        throw invalid(
            event,
            KeywayException.quote(key) + " is given twice; remove one, or start a new step with -");
      }
    }
    return entries;
  }

  /** A slip can make a key of a value, and later messages would quote a password that way. */
  private void refuseValueAsKey(ScalarEvent key, Event value, String previous) {
    boolean lacksColon =
        value instanceof ScalarEvent scalar
            && scalar.isPlain()
            && scalar.getTag().isEmpty()
            && scalar.getValue().isEmpty()
            && scalar.getAnchor().isEmpty()
            && value
                .getStartMark()
                .filter(at -> at.getPointer() > 0 && at.getBuffer()[at.getPointer() - 1] != ':')
                .isPresent();
    if (lacksColon && Secret.isCalled(previous)) {
      throw invalid(
          key, "inside { }, YAML splits a value at each comma: put the " + previous + " in quotes");
    }
    String[] parts = key.getValue().split(lacksColon ? "[:= ]" : "[:=]", 2);
    boolean holdsValue =
        parts.length > 1
            && (Secret.isCalled(parts[0]) || (lacksColon && key.getValue().matches("\\w+:\\S.*")));
    if (key.isPlain() && holdsValue) {
      throw invalid(key, "put a colon and a space between " + parts[0] + " and its value");
    }
  }

  private static int line(Event event) {
    return event.getStartMark().map(Mark::getLine).orElse(0) + 1;
  }

  private KeywayException invalid(Event event, String problem) {
    return new ConfigNode.Located(KeywayException.invalid(problem), file + ", line " + line(event));
  }
}
