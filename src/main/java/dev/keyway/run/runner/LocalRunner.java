package dev.keyway.run.runner;

import dev.keyway.engine.Workers;
import dev.keyway.engine.manifest.Workspace;
import java.util.Map;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;

/** Beam's Direct Runner, without the copies and checks that it makes for tests. */
record LocalRunner(RunOptions run) implements Runner {
  @Override
  public Workers workers() {
    return Workers.local(Workers.Kind.DIRECT, run.parallelismOrCores());
  }

  @Override
  public PipelineOptions options() {
    return BeamOptions.parse(
        DirectOptions.class,
        Map.of(
            "runner",
            PacedRunner.class.getName(),
            "blockOnRun",
            "false",
            "enforceImmutability",
            "false",
            "enforceEncodability",
            "false",
            "targetParallelism",
            String.valueOf(run.parallelismOrCores())),
        run.beam());
  }

  @Override
  public void run(Pipeline pipeline, Workspace workspace) {
    JobMonitor.checkDone(PacedRunner.await(pipeline.run()));
  }
}
