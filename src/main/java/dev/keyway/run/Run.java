package dev.keyway.run;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.StepException;
import dev.keyway.data.Variables;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.ConnectionPool;
import dev.keyway.jdbc.Script;
import dev.keyway.pipeline.Arguments;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.pipeline.plan.Planner;
import dev.keyway.report.PipelineReport;
import dev.keyway.report.Progress;
import dev.keyway.report.RunReport;
import dev.keyway.report.Summary;
import dev.keyway.run.runner.RunOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs a pipeline file: its loop, its statements, its steps, and the files that it lists. */
public final class Run {
  private final RunOptions options;
  private final Cancellation cancellation;
  private final PrintWriter out;
  private final Progress progress;
  private final List<PipelineReport> reports = new ArrayList<>();

  /** Prints each pipeline's summary to {@code out} as it ends. */
  public Run(RunOptions options, Cancellation cancellation, PrintWriter out, Progress progress) {
    this.options = options;
    this.cancellation = cancellation;
    this.out = out;
    this.progress = progress;
  }

  /** Runs to the end. A failure is in the report, not thrown. */
  public RunReport run(Path path, Supplier<Arguments> given) {
    long start = System.nanoTime();
    KeywayException failure = null;
    try (Jobs jobs = new Jobs(options, cancellation)) {
      PipelineFile file = PipelineFile.read(path);
      Arguments arguments = given.get();
      Nesting.validate(file, arguments);
      runFile(jobs, file, arguments, Variables.atStart());
    } catch (RuntimeException | OutOfMemoryError thrown) {
      failure = cancellation.account(Failure.explain(thrown));
    } finally {
      ConnectionPool.closeAll();
    }
    return new RunReport(
        path.toString(),
        options.runner(),
        Duration.ofNanos(System.nanoTime() - start),
        reports,
        failure);
  }

  /** Returns the variables as the file leaves them, for the files that run after it. */
  private Variables runFile(
      Jobs jobs, PipelineFile file, Arguments arguments, Variables inherited) {
    Binding binding = new Binding(file, arguments);
    Optional<Binding.Loop> loop = binding.loop();
    if (loop.isEmpty()) {
      return runOnce(jobs, binding, inherited, file.path().toString());
    }
    if (loop.get().files().isEmpty()) {
      out.println(
          file.path() + ": no file matches " + loop.get().glob() + ", so there is nothing to do");
    }
    Path done = loop.get().moveTo();
    for (String current : loop.get().files()) {
      Path source = Path.of(current);
      Path target = done == null ? null : done.resolve(source.getFileName());
      if (target != null && Files.exists(target)) {
        throw KeywayException.failed(
            target
                + " exists, so "
                + current
                + " may have been loaded before; remove or rename one of them");
      }
      runOnce(
          jobs,
          new Binding(file, arguments.with(Binding.FILE, current)),
          inherited,
          file.path() + " for " + source.getFileName());
      if (target != null) {
        move(source, target);
      }
    }
    return inherited;
  }

  private static void move(Path source, Path target) {
    try {
      Files.createDirectories(requireNonNull(target.getParent()));
      Files.move(source, target);
    } catch (IOException e) {
      throw KeywayException.failed(
          source
              + " is loaded, but cannot be moved: "
              + Storage.explain(e)
              + ". Move it by hand before the next run",
          e);
    }
  }

  private Variables runOnce(Jobs jobs, Binding binding, Variables inherited, String title) {
    Variables given = binding.addParameters(inherited);
    List<Script> before = binding.scripts("before");
    List<Script> after = binding.scripts("after");
    List<Script> onFailure = binding.scripts("on_failure");
    binding.validateLaterScripts(given);
    Variables variables = given;
    Load load = null;
    progress.preparing(title);
    try {
      for (Script script : before) {
        cancellation.check();
        variables = script.run(variables);
      }
      Arguments passed = binding.arguments().withVariables(binding.variablesOfBefore(), variables);
      for (PipelineFile child : binding.children()) {
        progress.pause();
        variables = runFile(jobs, child, passed, variables);
        passed = passed.withVariables(new Binding(child, passed).variablesLeft(), variables);
        progress.preparing(title);
      }
      load = new Load(title, Planner.plan(binding, variables, jobs.purpose()), variables);
      load.run(jobs, after, cancellation, progress);
      variables = load.variables();
    } catch (RuntimeException | OutOfMemoryError thrown) {
      if (load == null) {
        String step = thrown instanceof StepException invalid ? invalid.step() : null;
        reports.add(new PipelineReport(title, List.of(), variables.since(given), step, true));
      }
      throw handle(
          cancellation.explain(thrown),
          binding,
          onFailure,
          load == null ? variables : load.variables());
    } finally {
      progress.pause();
      if (load != null) {
        reports.add(load.report(given));
      }
    }
    PipelineReport report = reports.get(reports.size() - 1);
    if (!report.steps().isEmpty()) {
      out.print(Secret.redact(title + "\n" + Summary.of(report)));
      out.flush();
    }
    return variables;
  }

  /** Runs {@code on_failure}. The first failure stands, whatever becomes of that. */
  private static KeywayException handle(
      KeywayException failure, Binding binding, List<Script> onFailure, Variables variables) {
    if (onFailure.isEmpty()) {
      return failure;
    }
    try {
      Variables current = binding.forFailure(variables, Secret.redact(failure.getMessage()));
      for (Script script : onFailure) {
        current = script.run(current);
      }
      return failure;
    } catch (KeywayException second) {
      return new KeywayException(
          failure.kind(),
          failure.getMessage() + "\nThen on_failure failed too: " + second.getMessage(),
          failure);
    }
  }
}
