package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.beam.BeamJob;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.jdbc.staging.StagingTable;
import dev.keyway.pipeline.plan.Plan;
import dev.keyway.pipeline.plan.PlanOptions;
import dev.keyway.run.runner.JobFailedException;
import dev.keyway.run.runner.RunOptions;
import dev.keyway.run.runner.Runner;
import dev.keyway.run.runner.Staging;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Runs plans as Beam jobs. */
final class Jobs implements AutoCloseable {
  private final RunOptions options;
  private final Runner runner;
  private final Cancellation cancellation;

  Jobs(RunOptions options, Cancellation cancellation) {
    this.options = options;
    this.cancellation = cancellation;
    runner = Runner.of(options);
  }

  PlanOptions purpose() {
    return PlanOptions.run(runner.workers(), options.refresh());
  }

  void check(Plan plan) {
    runner.check(plan);
  }

  Staging stage() {
    try {
      return new Staging(options, runner.workers());
    } catch (IOException e) {
      throw Failure.explain(e);
    }
  }

  /**
   * Runs a plan to its end, and returns the manifest. A job that the runner has lost, with no fault
   * in its data, is submitted again; only the parts of the last one are in the manifest.
   *
   * @param stagingTables those that the workers load, by step
   * @param listener may hear the results of read tasks sooner, as {@link BeamJob} says
   */
  TaskResult run(
      Plan plan,
      Map<String, StagingTable> stagingTables,
      Workspace workspace,
      Consumer<TaskResult> listener) {
    try {
      Runner.Restarts restarts = runner.restarts();
      for (int restart = 0; ; restart++) {
        BeamJob job =
            new BeamJob(
                plan.graph(), this::pipeline, workspace, runner.hook(), stagingTables, listener);
        try {
          return cancellation.interruptibly(
              () -> job.run(pipeline -> runner.run(pipeline, workspace)));
        } catch (JobFailedException failed) {
          if (restart == restarts.most()
              || workspace.readFailure().isPresent()
              || known(failed).isPresent()) {
            throw failed;
          }
          cancellation.interruptibly(
              () -> {
                Thread.sleep(restarts.delay().toMillis());
                return true;
              });
        }
      }
    } catch (IOException | RuntimeException | OutOfMemoryError thrown) {
      cancellation.check();
      throw explain(thrown, workspace);
    } finally {
      plan.snapshots().close();
    }
  }

  private Pipeline pipeline() {
    try {
      return Pipeline.create(runner.options());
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
    return known(thrown)
        .map(Failure::explain)
        .orElseGet(
            () ->
                KeywayException.failed(
                    "the job failed: " + Failure.rootOf(thrown) + "; --debug shows more", thrown));
  }

  /** The cause that Keyway has words for, if there is one. */
  private static Optional<Throwable> known(Throwable thrown) {
    return ExceptionUtils.getThrowableList(thrown).stream()
        .filter(cause -> cause instanceof KeywayException || cause instanceof OutOfMemoryError)
        .findFirst();
  }

  @Override
  public void close() {
    runner.close();
  }
}
