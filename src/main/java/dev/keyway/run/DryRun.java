package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.ConnectionPool;
import dev.keyway.pipeline.Arguments;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.pipeline.plan.Plan;
import dev.keyway.pipeline.plan.PlanOptions;
import dev.keyway.pipeline.plan.Planner;
import dev.keyway.report.PlanText;
import dev.keyway.report.TextTable;
import dev.keyway.run.runner.RunOptions;
import dev.keyway.run.runner.Staging;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks at a pipeline without changing anything: no statement runs, and nothing is published. */
public final class DryRun {
  private final Jobs jobs;
  private final PrintWriter out;
  private boolean hasSkippedStatements;
  private boolean hasSkippedSteps;

  public DryRun(RunOptions options, Cancellation cancellation, PrintWriter out) {
    jobs = new Jobs(options, cancellation);
    this.out = out;
  }

  /**
   * Validates a file and those that it runs against the real files and tables, and prints the
   * plans.
   */
  public void check(Path path, Arguments arguments) {
    PipelineFile file = PipelineFile.read(path);
    Nesting.validate(file, arguments);
    try (jobs) {
      check(file, arguments, Variables.atStart());
    } finally {
      ConnectionPool.closeAll();
    }
  }

  private Variables check(PipelineFile file, Arguments arguments, Variables inherited) {
    out.println(file.path());
    Optional<Binding> bound = bind(file, arguments);
    if (bound.isEmpty()) {
      out.println("Not checked: its steps, since for_each finds no file.");
      return inherited;
    }
    Binding binding = bound.get();
    Variables variables = withoutBefore(binding, inherited);
    binding.validateLaterScripts(variables);
    if (!binding.scripts("before").isEmpty()) {
      out.println(
          "Not checked: before, which check does not run. Tables are as they stand, and its variables are NULL.");
      hasSkippedStatements = true;
    }
    Arguments passed = binding.arguments().withVariables(binding.variablesOfBefore(), variables);
    for (PipelineFile child : binding.children()) {
      variables = check(child, passed, variables);
      passed = passed.withVariables(new Binding(child, passed).variablesLeft(), variables);
    }
    PlanOptions run = jobs.purpose();
    Plan plan =
        Planner.plan(
            binding,
            variables,
            new PlanOptions(
                run.workers(),
                run.refreshesCaches(),
                hasSkippedStatements || hasSkippedSteps,
                hasSkippedSteps));
    jobs.check(plan);
    out.print(Secret.redact(PlanText.of(plan)));
    hasSkippedSteps = true;
    return file.loops() ? inherited : withUnknown(binding.laterVariables(), variables);
  }

  /** Prints the first rows of a step, an output or a reference; by default, of the last step. */
  public void preview(Path path, Arguments arguments, @Nullable String name, int rows) {
    PipelineFile file = PipelineFile.read(path);
    Nesting.checkDeclared(arguments, file.parameters());
    Binding binding =
        bind(file, arguments)
            .orElseThrow(() -> KeywayException.invalid("for_each finds no file to preview"));
    if (!binding.scripts("before").isEmpty()) {
      out.println(
          "preview does not run before: tables are as they stand, and its variables are NULL.");
    }
    try (jobs;
        Staging staging = jobs.stage()) {
      Plan plan =
          Planner.preview(
              binding, withoutBefore(binding, Variables.atStart()), jobs.purpose(), name, rows);
      jobs.check(plan);
      StepCounts shown =
          jobs.run(plan, staging.workspace(), taskResult -> {}).stepCounts(Planner.PREVIEW);
      out.print(TextTable.ofRows(plan.step(Planner.PREVIEW).schema(), shown.samples(rows)));
    } finally {
      ConnectionPool.closeAll();
    }
  }

  /** Under {@code for_each}, for the first file. */
  private static Optional<Binding> bind(PipelineFile file, Arguments arguments) {
    Binding binding = new Binding(file, arguments);
    return binding
        .loop()
        .map(
            loop ->
                loop.files().stream()
                    .findFirst()
                    .map(first -> new Binding(file, arguments.with(Binding.FILE, first))))
        .orElse(Optional.of(binding))
        .map(Binding::withoutCreating);
  }

  private static Variables withoutBefore(Binding binding, Variables inherited) {
    return withUnknown(binding.variablesOfBefore(), binding.addParameters(inherited));
  }

  private static Variables withUnknown(List<String> names, Variables known) {
    Variables variables = known;
    for (String name : names) {
      variables = variables.with(name, new Value(Type.undeclared(TextFormat.STANDARD), null));
    }
    return variables;
  }
}
