package dev.keyway.run.runner;

import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.Workers;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.pipeline.plan.Plan;
import java.io.IOException;
import java.time.Duration;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;

/** A Beam runner, set up for Keyway's jobs. Each loads its libraries only when it is chosen. */
public interface Runner extends AutoCloseable {
  static Runner of(RunOptions options) {
    return switch (options.runner()) {
      case "direct" -> new LocalRunner(options);
      case "flink" -> FlinkCluster.orEmbedded(options);
      default -> new OtherRunner(options);
    };
  }

  /** How often a job is submitted again after the runner has lost it, and the wait before each. */
  record Restarts(int most, Duration delay) {
    static final Restarts NONE = new Restarts(0, Duration.ZERO);
  }

  Workers workers();

  /** Refuses a plan that its workers could not carry out. */
  default void check(Plan plan) {}

  /** Options for one job. */
  PipelineOptions options() throws IOException;

  default WorkerHook hook() {
    return WorkerHook.NONE;
  }

  /**
   * Runs a pipeline that was built with those options to its end.
   *
   * @throws JobFailedException if the runner says that the job has failed, and so is over
   */
  void run(Pipeline pipeline, Workspace workspace) throws IOException, InterruptedException;

  default Restarts restarts() {
    return Restarts.NONE;
  }

  /** Ends what it started for its jobs. */
  @Override
  default void close() {}
}
