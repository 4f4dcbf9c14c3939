package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.Workers;
import dev.keyway.engine.manifest.Workspace;
import java.io.IOException;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Any other Beam runner whose jars the user has added, with that runner's own defaults. */
final class OtherRunner implements Runner {
  private final RunOptions run;

  OtherRunner(RunOptions run) {
    this.run = run;
    BeamOptions.registerAll();
    try {
      PipelineOptionsFactory.fromArgs("--runner=" + run.runner()).create();
    } catch (IllegalArgumentException | LinkageError e) {
      throw KeywayException.invalid(
          "--runner is "
              + KeywayException.quote(run.runner())
              + "; it must be direct, flink, or a Beam runner whose jars are all in the drivers folder",
          e);
    }
  }

  @Override
  public Workers workers() {
    return Workers.unknown(run.parallelismOrCores());
  }

  @Override
  public PipelineOptions options() {
    return BeamOptions.parse(
        PipelineOptions.class, Map.of("runner", run.runner(), "appName", "keyway"), run.beam());
  }

  @Override
  public WorkerHook hook() {
    return new ClusterWorker(ClusterWorker.DEFAULT_PATIENCE);
  }

  /** Some runners return only when the job has ended, so the heartbeat needs its own thread. */
  @Override
  public void run(Pipeline pipeline, Workspace workspace) throws IOException, InterruptedException {
    try (Heartbeat heartbeat = new Heartbeat(workspace)) {
      heartbeat.start();
      PipelineResult result = pipeline.run();
      try {
        // Only this call is sure to update the state, and to throw the cause of a failure.
        JobMonitor.checkDone(result.waitUntilFinish());
      } catch (RuntimeException e) {
        JobMonitor.stop(result, workspace);
        throw e;
      }
    }
  }
}
