package dev.keyway.run.runner;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.Workers;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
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
  private @Nullable LockedFolder scratch;
  private @Nullable CompletableFuture<MiniCluster> cluster;

  EmbeddedFlink(RunOptions run) {
    this.run = run;
    // Local tasks share a queue of splits and hand over their parts at once, so none may repeat.
    settings = FlinkOptions.flink(run).set(RestartStrategyOptions.RESTART_STRATEGY, "none");
  }

  @Override
  public Workers workers() {
    return Workers.local(Workers.Kind.EMBEDDED, run.parallelismOrCores());
  }

  @Override
  public WorkerHook hook() {
    return new FlinkHook(WorkerHook.NONE);
  }

  @Override
  public PipelineOptions options() throws IOException {
    if (cluster == null) {
      scratch = new LockedFolder(run.localTempDir());
      Configuration all = configure(scratch.path().toString());
      cluster =
          CompletableFuture.supplyAsync(
              () -> start(all), task -> new Thread(task, "flink-start").start());
    }
    return FlinkOptions.beam(run, run.parallelismOrCores());
  }

  private Configuration configure(String folder) {
    long slots = run.parallelismOrCores();
    // These buffers are outside the heap, and Java allows as much there as the heap's size.
    String network =
        Math.min((32 << 20) + slots * slots * (256 << 10), HeapBudget.WHOLE.bytes() / 2) + "b";
    Configuration all =
        Configuration.fromMap(
            Map.of(
                "io.tmp.dirs",
                folder,
                "web.tmpdir",
                folder,
                "taskmanager.memory.segment-size",
                "32kb",
                "taskmanager.memory.network.min",
                network,
                "taskmanager.memory.network.max",
                network,
                "taskmanager.memory.managed.size",
                64 * slots + "mb",
                "taskmanager.network.sort-shuffle.min-parallelism",
                String.valueOf(Integer.MAX_VALUE),
                // Compressing what stays on this machine takes a fifth of a join's time.
                "taskmanager.network.compression.codec",
                "NONE",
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
                .setNumSlotsPerTaskManager(run.parallelismOrCores())
                .build());
    try {
      started.start();
      return started;
    } catch (Exception e) {
      throw KeywayException.failed(
          "cannot start Flink with its files in " + run.localTempDir() + ": " + Failure.rootOf(e),
          e);
    }
  }

  @Override
  public void run(Pipeline pipeline, Workspace workspace) throws IOException, InterruptedException {
    Configuration client =
        new Configuration(settings)
            .set(RestOptions.ADDRESS, LOOPBACK)
            .set(
                RestOptions.PORT, requireNonNull(cluster).join().getRestAddress().join().getPort());
    // Tasks find their classes in this JVM, but given no jar, Beam would upload the class path.
    Path empty = Path.of(workspace.newLocalPath("empty-") + ".jar");
    new JarOutputStream(Files.newOutputStream(empty), new Manifest()).close();
    new FlinkSession(client, List.of(empty.toString())).run(pipeline, workspace);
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
