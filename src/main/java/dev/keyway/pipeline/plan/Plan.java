package dev.keyway.pipeline.plan;

import dev.keyway.engine.Graph;
import dev.keyway.file.FileWrite;
import dev.keyway.io.Source;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.lookup.MissLimit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that one job will do. The maps go by step name, in the file's order.
 *
 * @param sources what the {@code read} steps read
 * @param databases those that workers connect to
 * @param counts the variable that each count step sets
 * @param shows how many rows each show step prints
 * @param unchecked why planning stopped early, which only a check allows; otherwise empty
 */
public record Plan(
    Graph graph,
    List<PlannedStep> steps,
    List<Source> sources,
    Set<Database> databases,
    Map<String, FileWrite> files,
    Map<String, DatabaseWrite> tables,
    Map<String, String> counts,
    Map<String, Integer> shows,
    Map<String, MissLimit> limits,
    List<String> unchecked) {

  static Plan empty() {
    return new Plan(
        new Graph(),
        new ArrayList<>(),
        new ArrayList<>(),
        new LinkedHashSet<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new ArrayList<>());
  }

  public PlannedStep step(String name) {
    return steps.stream().filter(step -> step.name().equals(name)).findFirst().orElseThrow();
  }
}
