package dev.keyway.ssis.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.events.DocumentEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ImplicitTuple;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.events.StreamEndEvent;
import org.snakeyaml.engine.v2.events.StreamStartEvent;

/** Writes pipeline files as a person would: short things on one line, SQL as a block. */
public final class Yaml {
  private static final int WIDTH = 100;
  private static final int LONGEST_ON_ONE_LINE = 72;
  private static final Set<String> BLOCK_SECTIONS =
      Set.of(
          "params",
          "connections",
          "references",
          "run",
          "before",
          "after",
          "on_failure",
          "unsupported",
          "steps");
  private static final DumpSettings SETTINGS =
      DumpSettings.builder()
          .setIndent(2)
          .setIndicatorIndent(2)
          .setIndentWithIndicator(true)
          .setWidth(WIDTH)
          .setSplitLines(false)
          .build();

  private final List<Event> events = new ArrayList<>();
  private final String folder;

  /** A path below the output folder, to be written relative to the file that names it. */
  public record OutputPath(String path) {}

  private Yaml(String folder) {
    this.folder = folder;
  }

  /** The text of a file in this folder below the output folder, with its sections set apart. */
  public static String write(Map<String, ?> sections, String folder) {
    StringJoiner text = new StringJoiner("\n");
    sections.forEach((key, value) -> text.add(new Yaml(folder).section(key, value)));
    return text.toString();
  }

  private String section(String key, Object value) {
    events.add(new StreamStartEvent());
    events.add(new DocumentStartEvent(false, Optional.empty(), Map.of()));
    events.add(new MappingStartEvent(Optional.empty(), Optional.empty(), true, FlowStyle.BLOCK));
    scalar(key);
    add(value, key.equals("steps") ? 2 : BLOCK_SECTIONS.contains(key) ? 1 : 0);
    events.add(new MappingEndEvent());
    events.add(new DocumentEndEvent(false));
    events.add(new StreamEndEvent());
    return new Present(SETTINGS).emitToString(events.iterator());
  }

  /** Adds a value whose outer levels, as many as given, take a line for each entry. */
  private void add(Object value, int blockLevels) {
    boolean oneLine = blockLevels <= 0 && width(value) <= LONGEST_ON_ONE_LINE;
    FlowStyle style = oneLine ? FlowStyle.FLOW : FlowStyle.BLOCK;
    if (value instanceof Map<?, ?> map) {
      events.add(new MappingStartEvent(Optional.empty(), Optional.empty(), true, style));
      map.forEach(
          (key, entry) -> {
            scalar(key);
            add(entry, blockLevels - 1);
          });
      events.add(new MappingEndEvent());
    } else if (value instanceof Collection<?> list) {
      events.add(new SequenceStartEvent(Optional.empty(), Optional.empty(), true, style));
      list.forEach(item -> add(item, blockLevels - 1));
      events.add(new SequenceEndEvent());
    } else {
      scalar(value);
    }
  }

  /** How wide the value is on one line; too wide if it would need quotes only there. */
  private int width(Object value) {
    if (value instanceof Map<?, ?> map) {
      return width(map.keySet()) + width(map.values());
    }
    if (value instanceof Collection<?> list) {
      return list.stream().mapToInt(item -> width(item) + 2).sum();
    }
    String text = text(value);
    return text.matches("(?s).+[\\n,:?\\[\\]{}].*") ? WIDTH : text.length();
  }

  private void scalar(Object value) {
    String text = text(value);
    ScalarStyle style = ScalarStyle.PLAIN;
    if (text.contains("\n")) {
      style = ScalarStyle.LITERAL;
    } else if (text.matches("(?i)null|~|") || (text.startsWith("'") && !text.contains("\""))) {
      style = ScalarStyle.DOUBLE_QUOTED;
    }
    events.add(
        new ScalarEvent(
            Optional.empty(), Optional.empty(), new ImplicitTuple(true, true), text, style));
  }

  private String text(Object value) {
    if (value instanceof OutputPath output) {
      String path = output.path();
      if (folder.isEmpty()) {
        return path;
      }
      return path.startsWith(folder + "/") ? path.substring(folder.length() + 1) : "../" + path;
    }
    return value.toString();
  }
}
