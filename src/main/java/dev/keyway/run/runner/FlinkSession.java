package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.util.NetUtils;
import org.jspecify.annotations.Nullable;

/**
 * Submits pipelines to a running Flink through Beam, detached, so that the launcher can watch and
 * cancel them.
 *
 * @param settings of Flink's client, with the cluster's REST address and port
 * @param jars what the workers need on their class path; null under {@code flink run}, where Beam
 *     submits through the client's own connection
 */
record FlinkSession(Configuration settings, @Nullable List<String> jars) {

  /** Runs a pipeline to its end. */
  void run(Pipeline pipeline, Workspace workspace) throws IOException, InterruptedException {
    FlinkPipelineOptions options = pipeline.getOptions().as(FlinkPipelineOptions.class);
    options.setAttachedMode(false);
    if (jars != null) {
      aim(options, jars, workspace);
    }

    PipelineResult.State state = JobMonitor.await(pipeline.run(), workspace);
    if (state == PipelineResult.State.FAILED) {
      throw new JobFailedException(causeOfFailure(options.getJobName()));
    }
    JobMonitor.checkDone(state);
  }

  private void aim(FlinkPipelineOptions options, List<String> files, Workspace workspace)
      throws IOException {
    options.setFlinkMaster(
        NetUtils.unresolvedHostAndPortToNormalizedString(
            settings.get(RestOptions.ADDRESS), settings.get(RestOptions.PORT)));
    options.setFilesToStage(files);
    // By default, Flink ends a whole TaskManager if a cancelled task still waits for a database.
    Configuration all =
        new Configuration(settings)
            .set(TaskManagerOptions.TASK_CANCELLATION_TIMEOUT, Duration.ZERO);
    // Beam takes Flink's settings only from a folder. This one is private to the user.
    Path folder = Files.createTempDirectory(Path.of(workspace.localFolder()), "flink-");
    Files.write(
        folder.resolve("config.yaml"), ConfigurationUtils.convertConfigToWritableLines(all, true));
    options.setFlinkConfDir(folder.toString());
  }

  /** Beam's result of a detached job has only its state, so this asks Flink. */
  private @Nullable Throwable causeOfFailure(String name) throws InterruptedException {
    try (RestClusterClient<?> client = connect(settings)) {
      JobStatusMessage job =
          client.listJobs().get().stream()
              .filter(listed -> listed.getJobName().equals(name))
              .max(Comparator.comparingLong(JobStatusMessage::getStartTime))
              .orElse(null);
      JobResult result = job == null ? null : client.requestJobResult(job.getJobId()).get();
      return result == null
          ? null
          : result
              .getSerializedThrowable()
              .map(cause -> cause.deserializeError(FlinkSession.class.getClassLoader()))
              .orElse(null);
    } catch (ExecutionException e) {
      return e;
    }
  }

  static RestClusterClient<?> connect(Configuration settings) {
    try {
      return new RestClusterClient<>(settings, StandaloneClusterId.getInstance());
    } catch (Exception e) {
      throw KeywayException.invalid("cannot set up Flink's client: " + Failure.rootOf(e), e);
    }
  }
}
