package dev.keyway.pipeline.plan;

import dev.keyway.engine.Flow;
import dev.keyway.engine.Graph;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.file.FileWrite;
import dev.keyway.io.Source;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.read.Snapshots;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.pipeline.Link;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * All that one job will do. The maps go by step name, in the file's order.
 *
 * @param sources what the {@code read} steps read
 * @param databases those that workers connect to
 * @param snapshots those that partitioned reads share, which are open while the job runs
 * @param counts the variable that each count step sets
 * @param shows how many rows each show step prints
 * @param checks what the steps' counts must pass before anything is published
 * @param unchecked why planning stopped early, which only a check allows; otherwise empty
 */
public record Plan(
    Graph graph,
    List<PlannedStep> steps,
    List<Source> sources,
    Set<Database> databases,
    Snapshots snapshots,
    Map<String, FileWrite> files,
    Map<String, DatabaseWrite> tables,
    Map<String, String> counts,
    Map<String, Integer> shows,
    List<Check> checks,
    List<String> unchecked) {

  /** A test of one step's counts over the whole job. It throws to fail the run. */
  public record Check(String step, Consumer<StepCounts> test) {}

  static Plan empty() {
    return new Plan(
        new Graph(),
        new ArrayList<>(),
        new ArrayList<>(),
        new LinkedHashSet<>(),
        new Snapshots(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  public PlannedStep step(String name) {
    return steps.stream().filter(step -> step.name().equals(name)).findFirst().orElseThrow();
  }

  /**
   * The earlier steps whose rejected rows are kept from a step: their other rows reach it, and
   * their errors output does not. Steps that only feed a lookup's reference are left out.
   */
  public List<PlannedStep> rejectingBefore(String name) {
    Set<Link> reaching = new HashSet<>();
    Set<String> upstream = new HashSet<>(Set.of(name));
    for (int i = steps.size() - 1; i >= 0; i--) {
      PlannedStep step = steps.get(i);
      if (upstream.contains(step.name())) {
        for (Link input : step.lookup() == null ? step.inputs() : step.inputs().subList(0, 1)) {
          reaching.add(input);
          upstream.add(input.step());
        }
      }
    }
    upstream.remove(name);
    return steps.stream()
        .filter(step -> upstream.contains(step.name()) && step.step().redirectsErrors())
        .filter(step -> !reaching.contains(new Link(step.name(), Flow.ERRORS)))
        .toList();
  }
}
