package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.beam.BeamTranslator;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.pipeline.plan.Plan;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.PipelineOptionsRegistrar;

/** A Beam runner, set up for Keyway's jobs. Each loads its libraries only when it is chosen. */
public interface Runner extends AutoCloseable {
  static Runner of(RunOptions options) {
    return options.runner().equals("flink")
        ? FlinkCluster.orEmbedded(options)
        : new LocalRunner(options);
  }

  /** The heap of each JVM that runs tasks. */
  default long heap() {
    return Runtime.getRuntime().maxMemory();
  }

  /** How many tasks run at once. */
  int parallelism();

  /** Whether each task runs once, in this JVM. */
  default boolean isLocal() {
    return false;
  }

  /** Refuses a plan that its workers could not carry out. */
  default void check(Plan plan) {}

  /** Options for one job. */
  PipelineOptions options(Workspace workspace) throws IOException;

  /** Runs a job that was built with those options to its end, and returns the manifest. */
  default TaskResult run(BeamTranslator job, Workspace workspace)
      throws IOException, InterruptedException {
    return job.run();
  }

  /** Ends what it started for its jobs. */
  @Override
  default void close() {}

  /** A runner's options, from some defaults and the user's own, which win. */
  static <T extends PipelineOptions> T parse(
      Class<T> type, Map<String, String> defaults, Map<String, String> own) {
    if (!own.isEmpty()) {
      // They may be any of Beam's, which the command's preparation has left unregistered.
      ServiceLoader.load(PipelineOptionsRegistrar.class)
          .forEach(found -> found.getPipelineOptions().forEach(PipelineOptionsFactory::register));
    }
    Map<String, String> all = new LinkedHashMap<>(defaults);
    all.putAll(own);
    try {
      return PipelineOptionsFactory.fromArgs(
              all.entrySet().stream()
                  .map(option -> "--" + option.getKey() + "=" + option.getValue())
                  .toArray(String[]::new))
          .as(type);
    } catch (IllegalArgumentException e) {
      throw KeywayException.invalid("--beam: " + e.getMessage(), e);
    }
  }
}
