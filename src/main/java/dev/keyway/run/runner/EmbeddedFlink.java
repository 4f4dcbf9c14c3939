package dev.keyway.run.runner;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.beam.BeamTranslator;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.run.Jobs;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.client.program.MiniClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Flink inside the launcher's JVM, listening on loopback only. It starts while Beam builds the
 * first job, and serves every job of the command.
 */
final class EmbeddedFlink implements Runner {
  private static final String LOOPBACK = "127.0.0.1";
  private static final long STOP_SECONDS = 5;

  private final RunOptions run;
  private final Configuration settings;
  private @Nullable Staging scratch;
  private @Nullable CompletableFuture<MiniCluster> cluster;

  EmbeddedFlink(RunOptions run) {
    this.run = run;
    settings = FlinkOptions.flink(run);
    settings.removeConfig(DeploymentOptions.TARGET);
  }

  @Override
  public int parallelism() {
    return run.parallelismOr(Runtime.getRuntime().availableProcessors());
  }

  @Override
  public PipelineOptions options(Workspace workspace) throws IOException {
    if (cluster == null) {
      scratch = new Staging(run.tempDir());
      Configuration all = configure(scratch.workspace().folder());
      cluster =
          CompletableFuture.supplyAsync(
              () -> start(all), task -> new Thread(task, "flink-start").start());
    }
    return FlinkOptions.beam(run, parallelism());
  }

  private Configuration configure(String folder) {
    long slots = parallelism();
    // Only handles to rows pass through Flink, so its buffers can be few and small.
    String network = Math.min((32 << 20) + slots * slots * (256 << 10), heap() / 2) + "b";
    Configuration all =
        Configuration.fromMap(
            Map.of(
                "io.tmp.dirs",
                folder,
                "web.tmpdir",
                folder,
                "taskmanager.memory.segment-size",
                "8kb",
                "taskmanager.memory.network.min",
                network,
                "taskmanager.memory.network.max",
                network,
                "taskmanager.memory.managed.size",
                64 * slots + "mb",
                "taskmanager.network.sort-shuffle.min-parallelism",
                String.valueOf(Integer.MAX_VALUE),
                // A pause, such as a laptop's sleep, does not mean that a worker is lost.
                "heartbeat.timeout",
                "1000 d",
                "classloader.check-leaked-classloader",
                "false"));
    all.addAll(settings);
    List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.bind-host",
            "taskmanager.bind-host",
            "taskmanager.host")
        .forEach(key -> all.setString(key, LOOPBACK));
    all.setString("rest.bind-port", "0");
    all.setString("web.submit.enable", "false");
    return all;
  }

  private MiniCluster start(Configuration all) {
    MiniCluster started =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(all)
                .setNumSlotsPerTaskManager(parallelism())
                .build());
    try {
      started.start();
      return started;
    } catch (Exception e) {
      throw KeywayException.failed(
          "cannot start Flink with its files in " + run.tempDir() + ": " + Jobs.rootOf(e), e);
    }
  }

  @Override
  public TaskResult run(BeamTranslator job, Workspace workspace)
      throws IOException, InterruptedException {
    return FlinkJob.run(job, workspace, settings, this::client);
  }

  private ClusterClient<?> client() {
    return new MiniClusterClient(settings, requireNonNull(cluster).join());
  }

  @Override
  public void close() {
    if (cluster != null) {
      cluster
          .thenCompose(MiniCluster::closeAsync)
          .orTimeout(STOP_SECONDS, TimeUnit.SECONDS)
          .exceptionally(stuck -> null)
          .join();
    }
    if (scratch != null) {
      scratch.close();
    }
  }
}
