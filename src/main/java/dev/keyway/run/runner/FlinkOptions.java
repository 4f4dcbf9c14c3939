package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.RestartStrategyOptions;

/** The options of Beam and the settings of Flink that are alike for every kind of cluster. */
final class FlinkOptions {
  /** Beam options with which a job would go round {@link FlinkJob}. */
  private static final List<String> FIXED =
      List.of(
          "runner",
          "flinkMaster",
          "parallelism",
          "streaming",
          "useDataStreamForBatch",
          "attachedMode",
          "filesToStage");

  private static final int RESTARTS = 3;

  /** About as long as Flink takes to notice that a TaskManager has gone. */
  private static final Duration RESTART_DELAY = Duration.ofSeconds(20);

  private FlinkOptions() {}

  static FlinkPipelineOptions beam(RunOptions run, int parallelism) {
    return Runner.parse(
        FlinkPipelineOptions.class,
        Map.of(
            "runner", "org.apache.beam.runners.flink.FlinkRunner",
            "appName", "keyway",
            "parallelism", String.valueOf(parallelism),
            "fasterCopy", "true",
            "disableMetrics", "true"),
        run.beam());
  }

  /**
   * Has a job restarted a few times when a worker is lost, unless the user's settings say
   * otherwise. Flink ignores Beam's two options for this in batch jobs, so they are applied here.
   */
  static void limitRestarts(RunOptions run, Configuration settings) {
    FlinkPipelineOptions beam = beam(run, 1);
    int retries = beam.getNumberOfExecutionRetries();
    long delay = beam.getExecutionRetryDelay();
    if (retries >= 0 || !settings.contains(RestartStrategyOptions.RESTART_STRATEGY)) {
      settings
          .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
          .set(
              RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS,
              retries < 0 ? RESTARTS : retries)
          .set(
              RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY,
              delay < 0 ? RESTART_DELAY : Duration.ofMillis(delay));
    }
  }

  /** The user's own settings for Flink: those in the folder {@code flinkConfDir}, if any. */
  static Configuration flink(RunOptions run) {
    for (String name : FIXED) {
      if (run.beam().containsKey(name)) {
        throw KeywayException.invalid(
            "--beam "
                + name
                + " cannot be set on Flink; Keyway runs batch jobs, as --flink-master and --parallelism say");
      }
    }
    String folder = run.beam().get("flinkConfDir");
    try {
      return folder == null ? new Configuration() : GlobalConfiguration.loadConfiguration(folder);
    } catch (RuntimeException e) {
      throw KeywayException.invalid("--beam flinkConfDir: " + e.getMessage(), e);
    }
  }
}
