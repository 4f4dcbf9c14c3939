package dev.keyway.pipeline.plan;

import dev.keyway.data.Value;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Graph;
import dev.keyway.engine.Workers;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.file.FileWrite;
import dev.keyway.io.Source;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.read.Snapshots;
import dev.keyway.jdbc.staging.StagingTable;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.Rejections;
import dev.keyway.pipeline.Link;
import dev.keyway.step.Counters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * All that one job will do. The maps go by step name, in the file's order.
 *
 * @param sources what the {@code read} steps read
 * @param databases those that workers connect to
 * @param snapshots those that partitioned reads share, which are open while the job runs
 * @param counts the variable that each count step sets
 * @param assignments the variables that other steps set
 * @param shows how many rows each show step prints
 * @param checks what the steps' counts must pass before anything is published
 * @param limitedLookups those that have {@code max_missing}
 * @param rereadWrites the writes whose tables the job also reads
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
    List<Assignment> assignments,
    Map<String, Integer> shows,
    List<Check> checks,
    Set<String> limitedLookups,
    Set<String> rereadWrites,
    List<String> unchecked) {

  /** A test of one step's counts over the whole job. It throws to fail the run. */
  public record Check(String step, Consumer<StepCounts> test) {}

  /** A variable whose value comes from one step's counts. */
  public record Assignment(String step, String variable, Function<StepCounts, Value> value) {}

  static Plan empty(Workers workers) {
    return new Plan(
        new Graph(workers),
        new ArrayList<>(),
        new ArrayList<>(),
        new LinkedHashSet<>(),
        new Snapshots(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new ArrayList<>(),
        new LinkedHashMap<>(),
        new ArrayList<>(),
        new HashSet<>(),
        new HashSet<>(),
        new ArrayList<>());
  }

  /** The staging tables of the writes that have one. */
  public Map<String, StagingTable> stagingTables() {
    Map<String, StagingTable> byStep = new LinkedHashMap<>();
    tables.forEach(
        (step, write) ->
            Optional.ofNullable(write.stagingTable()).ifPresent(table -> byStep.put(step, table)));
    return byStep;
  }

  public PlannedStep step(String name) {
    return steps.stream().filter(step -> step.name().equals(name)).findFirst().orElseThrow();
  }

  /**
   * The rows that a write rejected, and those that earlier steps set aside on outputs that do not
   * reach it. Steps with a limit of their own are left out, as are those that only feed a lookup's
   * reference.
   */
  public Rejections rejections(String name, TaskResult manifest) {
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
    List<Rejections.ByStep> found = new ArrayList<>();
    for (PlannedStep step : steps) {
      StepCounts done = manifest.stepCounts(step.name());
      BiConsumer<String, Rejections.Cause> add =
          (output, cause) -> {
            long rows = done.count(Counters.ofOutput(output));
            if (rows > 0
                && upstream.contains(step.name())
                && !reaching.contains(new Link(step.name(), output))) {
              found.add(new Rejections.ByStep(step.name(), cause, rows, step.given(done)));
            }
          };
      if (step.maxErrors() == null) {
        add.accept(
            Flow.ERRORS,
            step.name().equals(name) ? Rejections.Cause.OWN_ERRORS : Rejections.Cause.ERRORS);
      }
      if (step.lookup() != null && !limitedLookups.contains(step.name())) {
        add.accept(Counters.MISSING, Rejections.Cause.MISSING);
      }
    }
    return new Rejections(found);
  }
}
