package dev.keyway.run.runner;

import dev.keyway.engine.manifest.Workspace;
import java.util.Map;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.options.PipelineOptions;

/** Beam's Direct Runner, without the copies and checks that it makes for tests. */
record LocalRunner(RunOptions run) implements Runner {
  @Override
  public int parallelism() {
    return run.parallelismOr(Runtime.getRuntime().availableProcessors());
  }

  @Override
  public boolean isLocal() {
    return !run.beam().containsKey("runner");
  }

  @Override
  public PipelineOptions options(Workspace workspace) {
    return Runner.parse(
        DirectOptions.class,
        Map.of(
            "runner",
            PacedRunner.class.getName(),
            "enforceImmutability",
            "false",
            "enforceEncodability",
            "false",
            "targetParallelism",
            String.valueOf(parallelism())),
        run.beam());
  }
}
