package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.ConnectionPool;
import dev.keyway.pipeline.Arguments;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.pipeline.plan.Plan;
import dev.keyway.pipeline.plan.PlanOptions;
import dev.keyway.pipeline.plan.Planner;
import dev.keyway.report.PlanText;
import dev.keyway.report.TextTable;
import dev.keyway.run.outline.Loop;
import dev.keyway.run.outline.LoopOutputs;
import dev.keyway.run.outline.Preflight;
import dev.keyway.run.outline.StandIns;
import dev.keyway.run.outline.Walk;
import dev.keyway.run.runner.RunOptions;
import dev.keyway.run.runner.Staging;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks at a pipeline without changing anything: no statement runs, and nothing is published. */
public final class DryRun {
  private final Jobs jobs;
  private final PrintWriter out;

  public DryRun(RunOptions options, Cancellation cancellation, PrintWriter out) {
    jobs = new Jobs(options, cancellation);
    this.out = out;
  }

  /**
   * Validates a file and those that it runs against the real files and tables, and prints the
   * plans.
   */
  public void check(Path path, Arguments arguments) {
    StandIns given = new StandIns(PipelineFile.read(path), arguments);
    Preflight.checkJob(given.root(), given.parameters());
    try (jobs) {
      new Check(given).file(given.root());
    } finally {
      ConnectionPool.closeAll();
    }
  }

  /** Prints the first rows of a step, an output or a reference; by default, of the last step. */
  public void preview(Path path, Arguments arguments, @Nullable String name, int rows) {
    StandIns given = new StandIns(PipelineFile.read(path), arguments);
    try (jobs;
        Staging staging = jobs.stage()) {
      Binding binding = previewed(given);
      Plan plan = Planner.preview(binding, binding.variables(), jobs.purpose(), name, rows);
      jobs.check(plan);
      StepCounts shown =
          jobs.run(plan, Map.of(), staging.workspace(), taskResult -> {})
              .stepCounts(Planner.PREVIEW);
      out.print(TextTable.ofRows(plan.step(Planner.PREVIEW).schema(), shown.samples(rows)));
    } finally {
      ConnectionPool.closeAll();
    }
  }

  private Binding previewed(StandIns given) {
    Binding root = given.root();
    Preflight.checkDeclared(given.parameters(), root.file().parameters());
    Binding binding =
        root.file().loops()
            ? given
                .firstPass(given.set(root, new Loop(root).carried()))
                .orElseThrow(() -> KeywayException.invalid("for_each finds no file to preview"))
            : root;
    for (KeywayException missing : binding.missingParameters().values()) {
      throw missing;
    }
    if (root.file().loops() && !new Loop(root).isOverFiles()) {
      out.println("preview does not run for_each: its columns are NULL, unless -p sets them.");
    }
    if (!root.file().entries("before").isEmpty()) {
      out.println(
          "preview does not run before: tables are as they stand, and its variables are NULL unless -p sets them.");
    }
    Map<String, Type> ofBefore = new LinkedHashMap<>();
    binding.variablesOf("before").forEach(name -> ofBefore.put(name, Binding.UNTYPED));
    return given.set(binding, ofBefore);
  }

  /** Prints each file's plan, and each entry that is not run. */
  private final class Check extends Walk {
    private final StandIns given;
    private boolean hasSkippedStatements;
    private boolean hasSkippedSteps;

    Check(StandIns given) {
      this.given = given;
    }

    @Override
    protected JobOutline loop(Binding binding) {
      Loop loop = new Loop(binding);
      Optional<Binding> pass = Optional.empty();
      String reason = "for_each finds no file.";
      try {
        pass =
            binding.awaitsValue(binding.file().root().get("for_each"))
                ? pass
                : given.firstPass(binding);
      } catch (KeywayException e) {
        if (e.kind() != KeywayException.Kind.INVALID
            || !(hasSkippedStatements || hasSkippedSteps)) {
          throw e;
        }
        reason = e.getMessage();
      }
      if (pass.isPresent()) {
        LoopOutputs.checkAhead(binding, loop.isOverFiles() ? loop.passes() : List.of());
        return pass(pass.get());
      }
      out.println(
          Secret.redact(binding.file().path() + "\nNot checked: its steps, since " + reason));
      hasSkippedSteps = true;
      return new Walk().file(binding);
    }

    @Override
    protected Binding unknown(Binding binding, Map<String, Type> variables) {
      return given.set(binding, variables);
    }

    @Override
    protected void enter(Binding binding) {
      out.println(Secret.redact(binding.title()));
      Preflight.checkPass(binding);
      if (!binding.file().entries("before").isEmpty()) {
        out.println(
            "Not checked: before, which check does not run. Tables are as they stand, and its variables are NULL.");
        hasSkippedStatements = true;
      }
    }

    @Override
    protected void visit(Entry entry, Binding binding, boolean knowsVariables) {
      if (entry.section().equals("run")
          && !(entry.kind() == Entry.Kind.PIPELINE && binding.canFill(entry.subject()))) {
        out.println(
            Secret.redact("Not run: " + entry.describe() + " (" + entry.settings().place() + ")"));
        hasSkippedStatements = true;
        hasSkippedSteps |= entry.kind() != Entry.Kind.SQL;
      }
    }

    @Override
    protected void steps(Binding binding) {
      PlanOptions run = jobs.purpose();
      boolean mayLackFiles = hasSkippedSteps || isConditional();
      Plan plan =
          Planner.plan(
              binding,
              binding.variables(),
              new PlanOptions(
                  run.workers(),
                  run.refreshesCaches(),
                  hasSkippedStatements || mayLackFiles || isInQueryLoop(),
                  mayLackFiles));
      jobs.check(plan);
      out.print(Secret.redact(PlanText.of(plan)));
      hasSkippedSteps = true;
    }
  }
}
