package dev.keyway.ssis.graph;

import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.project.Parameters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The references and steps of one pipeline file, as they are added. */
public final class Steps {
  private static final Set<String> ENDS = Set.of("write", "count", "assert", "unsupported");

  private final NameAllocator names = new NameAllocator();
  private final Map<String, Map<String, Object>> references = new LinkedHashMap<>();
  private final List<Step> steps = new ArrayList<>();

  private static final class Step {
    private final String name;
    private final String kind;
    private final String input;
    private final Object settings;
    private final List<String> reads = new ArrayList<>();
    private final List<String> sideOutputs = new ArrayList<>();

    Step(String name, String kind, String input, Object settings) {
      this.name = name;
      this.kind = kind;
      this.input = input;
      this.settings = settings;
      reads.add(input);
    }
  }

  /** Adds a step, and returns a copy of the input's columns as they come out of it. */
  public PathRows add(String label, String kind, PathRows input, Object settings) {
    Step step = new Step(names.claim(label, kind), kind, input.output(), settings);
    steps.add(step);
    return input.at(step.name);
  }

  /** Adds a step that has no {@code input}. */
  public PathRows start(String label, String kind, PathRows columns, Object settings) {
    return add(label, kind, columns.at(""), settings);
  }

  /** Adds a {@code derive}, unless there is nothing to derive. */
  public PathRows derive(String label, PathRows rows, Map<String, String> expressions) {
    return expressions.isEmpty() ? rows : add(label, "derive", rows, expressions);
  }

  /** Adds a {@code select} of these columns under the map's names. No SSIS column is tracked. */
  public PathRows select(String label, PathRows rows, Map<String, FlowColumn> columns) {
    Map<String, String> names = new LinkedHashMap<>();
    PathRows selected = rows.emptied();
    columns.forEach(
        (name, column) -> {
          names.put(name, column.name());
          selected.add(new FlowColumn(name, column.type()));
        });
    return add(label, "select", selected, renaming(names));
  }

  public PathRows union(String label, PathRows columns, List<PathRows> inputs) {
    PathRows rows = start(label, "union", columns, inputs.stream().map(PathRows::output).toList());
    inputs.forEach(this::alsoReads);
    return rows;
  }

  /** Records that the last step reads these rows beside its input. */
  public void alsoReads(PathRows rows) {
    last().reads.add(rows.output());
  }

  /** A further output of the last step, with these columns. */
  public PathRows output(String name, PathRows columns) {
    last().sideOutputs.add(name);
    return columns.at(last().name + "." + name);
  }

  /** The name of the reference with these settings. */
  public String reference(String label, Map<String, Object> settings) {
    for (Map.Entry<String, Map<String, Object>> known : references.entrySet()) {
      if (known.getValue().equals(settings)) {
        return known.getKey();
      }
    }
    String name = names.claim(label, "reference");
    references.put(name, settings);
    return name;
  }

  /** A list of the names if none changes, or else {@code {new name: name}}. */
  public static Object renaming(Map<String, String> names) {
    boolean same =
        names.entrySet().stream().allMatch(name -> name.getKey().equals(name.getValue()));
    return same ? oneOrAll(List.copyOf(names.keySet())) : names;
  }

  public static Object oneOrAll(List<String> items) {
    return items.size() == 1 ? items.get(0) : items;
  }

  /** Whether some rows come from files that spell numbers or dates in more than one way. */
  public boolean mixSpellings(List<PathRows> inputs) {
    Set<String> needed = new HashSet<>();
    inputs.forEach(rows -> needed.add(rows.output()));
    Set<String> spellings = new HashSet<>();
    for (int at = steps.size() - 1; at >= 0; at--) {
      Step step = steps.get(at);
      if (needed.contains(step.name)
          || step.sideOutputs.stream().anyMatch(side -> needed.contains(step.name + "." + side))) {
        needed.addAll(step.reads);
        if (step.kind.equals("read")
            && step.settings instanceof Map<?, ?> read
            && read.containsKey("file")) {
          spellings.add(read.get("decimal_separator") + " " + read.get("date_format"));
        }
      }
    }
    return spellings.size() > 1;
  }

  private Step last() {
    return steps.get(steps.size() - 1);
  }

  public int size() {
    return steps.size();
  }

  /** Takes back the steps of a component that turned out not to convert. */
  public void truncate(int size) {
    steps.subList(size, steps.size()).clear();
  }

  /** Counts the rows that SSIS let fall from an unconnected output, as Keyway drops none unseen. */
  public void countUnread(Parameters parameters) {
    Set<String> read = new HashSet<>();
    steps.forEach(step -> read.addAll(step.reads));
    for (Step step : List.copyOf(steps)) {
      List<String> outputs =
          new ArrayList<>(ENDS.contains(step.kind) ? List.of() : List.of(step.name));
      step.sideOutputs.forEach(side -> outputs.add(step.name + "." + side));
      outputs.removeAll(read);
      for (String output : outputs) {
        String rest = step.kind.equals("lookup") ? " matched" : " rest";
        String label = output.contains(".") ? output : output + rest;
        add(label, "count", new PathRows(output), parameters.newName(label + " rows"));
      }
    }
  }

  public Map<String, Map<String, Object>> references() {
    return references;
  }

  public List<Map<String, Object>> toYaml() {
    List<Map<String, Object>> list = new ArrayList<>();
    String above = "";
    for (Step step : steps) {
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put("name", step.name);
      if (!step.input.isEmpty() && !step.input.equals(above)) {
        entry.put("input", step.input);
      }
      if (!step.kind.equals("split") && step.sideOutputs.contains("errors")) {
        entry.put("errors", "redirect");
      }
      entry.put(step.kind, step.settings);
      list.add(entry);
      above = step.name;
    }
    return list;
  }
}
