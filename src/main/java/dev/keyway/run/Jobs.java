package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.beam.BeamTranslator;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.LocalManifest;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.pipeline.plan.Plan;
import dev.keyway.pipeline.plan.PlanOptions;
import dev.keyway.run.runner.RunOptions;
import dev.keyway.run.runner.Runner;
import dev.keyway.run.runner.Staging;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Runs plans as Beam jobs. */
public final class Jobs implements AutoCloseable {
  private final RunOptions options;
  private final Runner runner;
  private final Cancellation cancellation;

  Jobs(RunOptions options, Cancellation cancellation) {
    this.options = options;
    this.cancellation = cancellation;
    runner = Runner.of(options);
  }

  PlanOptions purpose() {
    return PlanOptions.run(runner.heap(), options.refresh());
  }

  void check(Plan plan) {
    runner.check(plan);
  }

  Staging stage() {
    try {
      return new Staging(options.tempDir());
    } catch (IOException e) {
      throw Failure.explain(e);
    }
  }

  /**
   * Runs a plan to its end, and returns the manifest.
   *
   * @param listener may hear the results of read tasks sooner, as {@link LocalManifest} says
   */
  TaskResult run(Plan plan, Workspace workspace, Consumer<TaskResult> listener) {
    try {
      LocalManifest local = runner.isLocal() ? new LocalManifest(listener) : null;
      BeamTranslator job =
          plan.graph().expand(() -> pipeline(workspace), workspace, runner.parallelism(), local);
      return cancellation.interruptibly(() -> runner.run(job, workspace));
    } catch (IOException | RuntimeException | OutOfMemoryError thrown) {
      cancellation.check();
      throw explain(thrown, workspace);
    } finally {
      plan.snapshots().close();
    }
  }

  private Pipeline pipeline(Workspace workspace) {
    try {
      return Pipeline.create(runner.options(workspace));
    } catch (IOException e) {
      throw Failure.explain(e);
    }
  }

  /** A task's own account if it could leave one; otherwise the best that the runner passed on. */
  private static KeywayException explain(Throwable thrown, Workspace workspace) {
    try {
      Optional<Failure> reported = workspace.readFailure();
      if (reported.isPresent()) {
        return StepFailure.of(reported.get());
      }
    } catch (IOException unreadable) {
      thrown.addSuppressed(unreadable);
    }
    List<Throwable> causes = ExceptionUtils.getThrowableList(thrown);
    Throwable known =
        causes.stream()
            .filter(cause -> cause instanceof KeywayException || cause instanceof OutOfMemoryError)
            .findFirst()
            .orElse(null);
    return known != null
        ? Failure.explain(known)
        : KeywayException.failed(
            "the job failed: " + rootOf(thrown) + "; --debug shows more", thrown);
  }

  /** The innermost cause, in one line. */
  public static String rootOf(Throwable thrown) {
    Throwable root = ExceptionUtils.getRootCause(thrown);
    return Objects.requireNonNullElse(root.getMessage(), root.toString())
        .lines()
        .findFirst()
        .orElse("");
  }

  @Override
  public void close() {
    runner.close();
  }
}
