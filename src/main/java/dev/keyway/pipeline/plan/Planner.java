package dev.keyway.pipeline.plan;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Schema;
import dev.keyway.data.StepException;
import dev.keyway.data.Variables;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Link;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.pipeline.StepSetting;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.step.Show;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a file's steps against the real files and tables, and turns them into flows. Changes
 * nothing.
 */
public final class Planner {
  /** The name of the step that a preview shows. */
  public static final String PREVIEW = "preview of rows";

  private Planner() {}

  /** Plans every step. */
  public static Plan plan(Binding binding, Variables variables, PlanOptions purpose) {
    Planning planning = new Planning(binding, variables, purpose, false);
    LockConflictCheck contention = new LockConflictCheck();
    StepPlanner planner = new StepPlanner(planning, contention);
    for (StepSetting step : planning.steps()) {
      try {
        step.checkRead(planner.add(step).keySet(), planning.steps());
      } catch (Planning.Unchecked absent) {
        leaveUnchecked(planning.plan(), step, absent);
        break;
      } catch (KeywayException e) {
        if (!purpose.mayLackTables()
            || e.kind() != KeywayException.Kind.INVALID
            || !binding.dependsOnBefore(step)) {
          throw new StepException(step.name(), e.kind(), e.getMessage(), e);
        }
        leaveUnchecked(planning.plan(), step, e);
        break;
      }
    }
    planning.staleness().check();
    planning.plan().rereadWrites().addAll(planning.staleness().rereadWrites());
    for (ConfigNode script : binding.file().root().list("after")) {
      contention.after(script, binding.database(script.get("connection")));
    }
    return planning.plan();
  }

  private static void leaveUnchecked(Plan plan, StepSetting step, RuntimeException reason) {
    plan.unchecked().add(step.subject() + " and those after it: " + reason.getMessage());
  }

  /**
   * Plans a job that only shows some rows, under the step {@link #PREVIEW}.
   *
   * @param name a step, an output or a reference; null for the last step
   */
  public static Plan preview(
      Binding binding, Variables variables, PlanOptions purpose, @Nullable String name, int rows) {
    Planning planning = new Planning(binding, variables, purpose, true);
    Flow previewed = previewed(planning, name);
    Schema schema = previewed.schema();
    Step step = Step.named(PREVIEW);
    Plan plan = planning.plan();
    plan.graph().keepOnly(previewed.apply(step, new Show(schema, rows, true), schema));
    plan.steps().add(new PlannedStep(step, "show", "", List.of(), Map.of(Flow.MAIN, schema), null));
    return plan;
  }

  private static Flow previewed(Planning planning, @Nullable String name) {
    PipelineFile file = planning.binding().file();
    List<StepSetting> steps = file.steps();
    if (name == null) {
      if (steps.isEmpty()) {
        throw KeywayException.invalid(file.path() + " has no steps to preview");
      }
      return upTo(new Link(steps.get(steps.size() - 1).name(), Flow.MAIN), planning);
    }
    Optional<Link> output = StepSetting.find(name, steps);
    if (output.isPresent()) {
      return upTo(output.get(), planning);
    }
    Map<String, ConfigNode> references = file.section("references");
    for (ConfigNode reference : references.values()) {
      if (reference.key().equalsIgnoreCase(name)) {
        return reference.locate(
            () ->
                planning
                    .plan()
                    .graph()
                    .read(LookupPlanner.referenceStep(reference), planning.open(reference)));
      }
    }
    List<String> known =
        Stream.concat(steps.stream().map(StepSetting::name), references.keySet().stream()).toList();
    throw KeywayException.invalid(
        "no step or reference is called "
            + KeywayException.quote(name)
            + ". "
            + Names.suggest(name, known));
  }

  /** Plans only the steps whose rows reach an output. */
  private static Flow upTo(Link output, Planning planning) {
    StepPlanner planner = new StepPlanner(planning, new LockConflictCheck());
    Set<String> needed = planning.staleness().upstreamOf(output.step());
    planning.steps().stream().filter(step -> needed.contains(step.name())).forEach(planner::add);
    return planner.flow(output);
  }
}
