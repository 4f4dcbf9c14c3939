package dev.keyway.ssis.graph;

import dev.keyway.ssis.model.ComponentKind;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A data flow's components and the paths between them. */
public final class ComponentGraph {
  private final List<Component> components = new ArrayList<>();
  private final Map<String, String> outputByInput = new HashMap<>();
  private final Map<String, String> inputByOutput = new HashMap<>();
  private final Map<String, Component> componentByPort = new HashMap<>();
  private final Map<String, Xml> outputColumns = new HashMap<>();
  private final Set<String> used = new HashSet<>();

  public ComponentGraph(Xml task) {
    for (Xml path : task.data().all("path")) {
      outputByInput.put(path.get("endId"), path.get("startId"));
      inputByOutput.put(path.get("startId"), path.get("endId"));
    }
    for (Xml xml : task.data().all("component")) {
      Component component = Component.of(xml, task);
      components.add(component);
      for (Xml input : component.inputs()) {
        componentByPort.put(Component.id(input), component);
        input.all("inputColumn").forEach(column -> used.add(Component.lineage(column)));
      }
      for (Xml output : xml.all("output")) {
        componentByPort.put(Component.id(output), component);
        output
            .all("outputColumn")
            .forEach(found -> outputColumns.put(Component.lineage(found), found));
      }
    }
  }

  public List<Component> components() {
    return components;
  }

  /** The lineage ids of the columns that some component reads. */
  public Set<String> used() {
    return used;
  }

  public boolean isUsed(Xml outputColumn) {
    return used.contains(Component.lineage(outputColumn));
  }

  /** Whether the pattern matches SSIS's name for the type of any column in the flow. */
  public boolean hasColumnOfType(String pattern) {
    return outputColumns.values().stream()
        .anyMatch(column -> column.get("dataType").matches(pattern));
  }

  /** The output column that brought a lineage id into the flow. */
  public Optional<Xml> origin(String lineage) {
    return Optional.ofNullable(outputColumns.get(lineage));
  }

  /** The name that an input column has in SSIS. */
  public String name(Xml inputColumn) {
    return origin(Component.lineage(inputColumn)).orElse(inputColumn).get("name");
  }

  /** Whether rows can get from a component to one that meets the condition. */
  public boolean leadsTo(Component start, Predicate<Component> condition) {
    List<Component> reached = new ArrayList<>(List.of(start));
    for (int i = 0; i < reached.size(); i++) {
      for (Xml output : reached.get(i).xml().all("output")) {
        reader(output).filter(next -> !reached.contains(next)).ifPresent(reached::add);
      }
    }
    return reached.stream().anyMatch(condition);
  }

  /** The id of the output that feeds an input. */
  public @Nullable String feeder(Xml input) {
    return outputByInput.get(Component.id(input));
  }

  public boolean isConnected(Xml output) {
    return inputByOutput.containsKey(Component.id(output));
  }

  public Optional<Component> reader(Xml output) {
    return Optional.ofNullable(inputByOutput.get(Component.id(output))).map(componentByPort::get);
  }

  /**
   * The components, each after those that feed it and otherwise one branch at a time. Commands come
   * before destinations where they can, so that an UPDATE does not meet the rows inserted beside
   * it.
   */
  public List<Component> inOrder() {
    List<Component> waiting = new ArrayList<>(components);
    List<Component> ordered = new ArrayList<>();
    while (!waiting.isEmpty()) {
      boolean commands = waiting.stream().anyMatch(next -> next.kind() == ComponentKind.COMMAND);
      List<Component> ready = waiting.stream().filter(next -> isReady(next, waiting)).toList();
      if (ready.isEmpty()) {
        throw new Unsupported("its paths form a circle");
      }
      Component next =
          ready.stream()
              .filter(candidate -> !commands || candidate.kind() != ComponentKind.DESTINATION)
              .findFirst()
              .orElse(ready.get(0));
      ordered.add(next);
      waiting.remove(next);
      int front = 0;
      for (Xml output : next.xml().all("output")) {
        Optional<Component> reader = reader(output);
        if (reader.isPresent() && waiting.remove(reader.get())) {
          waiting.add(Math.min(front++, waiting.size()), reader.get());
        }
      }
    }
    return ordered;
  }

  private boolean isReady(Component component, List<Component> waiting) {
    return component.inputs().stream()
        .map(this::feeder)
        .noneMatch(output -> output != null && waiting.contains(componentByPort.get(output)));
  }
}
