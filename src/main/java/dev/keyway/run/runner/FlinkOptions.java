package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.RestartStrategyOptions;

/** The options of Beam and the settings of Flink that are alike for every kind of cluster. */
final class FlinkOptions {
  /** Beam options that {@link FlinkSession} sets, or relies on. */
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
    return BeamOptions.parse(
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
   * How often a job is submitted again when a worker is lost. Beam's batch jobs on Flink 1.20
   * cannot carry a restart strategy of their own, so the launcher applies the user's.
   */
  static Runner.Restarts restarts(RunOptions run, Configuration settings) {
    FlinkPipelineOptions beam = beam(run, 1);
    boolean isOff =
        settings
            .getOptional(RestartStrategyOptions.RESTART_STRATEGY)
            .filter(Set.of("none", "off", "disable")::contains)
            .isPresent();
    int attempts =
        settings
            .getOptional(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS)
            .orElse(isOff ? 0 : RESTARTS);
    Duration delay =
        settings
            .getOptional(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY)
            .orElse(RESTART_DELAY);
    return new Runner.Restarts(
        beam.getNumberOfExecutionRetries() < 0 ? attempts : beam.getNumberOfExecutionRetries(),
        beam.getExecutionRetryDelay() < 0
            ? delay
            : Duration.ofMillis(beam.getExecutionRetryDelay()));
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
