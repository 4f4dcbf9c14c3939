package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.data.StepException;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.pipeline.plan.PlannedStep;
import org.jspecify.annotations.Nullable;

/** The failure of a planned step, in a task or in the launcher. */
final class StepFailure extends StepException {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable TaskResult taskResult;

  private StepFailure(
      String step, @Nullable TaskResult taskResult, Kind kind, String message, Throwable cause) {
    super(step, kind, message, cause);
    this.taskResult = taskResult;
  }

  /** A worker's failure, with its stack trace as the cause. */
  static StepFailure of(Failure failure) {
    return new StepFailure(
        failure.step(),
        failure.taskResult(),
        failure.kind(),
        failure.message(),
        new Exception("on a worker: " + failure.trace()));
  }

  /** Runs some of a step's work in the launcher. */
  static void within(PlannedStep step, Runnable work) {
    try {
      work.run();
    } catch (KeywayException e) {
      throw of(step, e);
    }
  }

  /** A failure in the launcher, with the step's file, line and name in front. */
  static StepFailure of(PlannedStep step, KeywayException failure) {
    return new StepFailure(
        step.name(),
        null,
        failure.kind(),
        step.step().label() + ": " + failure.getMessage(),
        failure);
  }

  /** What the failing task had done, if a task failed. */
  @Nullable TaskResult taskResult() {
    return taskResult;
  }
}
