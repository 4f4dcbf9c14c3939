package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.beam.BeamTranslator;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.jdbc.Database;
import dev.keyway.pipeline.plan.Plan;
import dev.keyway.run.Jobs;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.flink.api.java.ExecutionEnvironment;
import org.apache.flink.client.deployment.ClusterClientFactory;
import org.apache.flink.client.deployment.ClusterDescriptor;
import org.apache.flink.client.deployment.ClusterRetrieveException;
import org.apache.flink.client.deployment.DefaultClusterClientServiceLoader;
import org.apache.flink.client.program.ContextEnvironment;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.taskmanager.TaskManagerInfo;
import org.apache.flink.runtime.rest.messages.taskmanager.TaskManagersHeaders;
import org.apache.flink.util.NetUtils;

/**
 * A Flink session cluster: the one at {@code --flink-master}, or the one that {@code flink run}
 * chose.
 */
final class FlinkCluster implements Runner {
  private static final long ANSWER_SECONDS = 15;
  private static final long FLINK_DEFAULT_HEAP = 384 << 20;

  private final RunOptions run;
  private final Configuration settings;
  private final String name;
  private final int parallelism;
  private final long heap;

  /** The runner for {@code --runner flink}. A cluster has answered by the time it returns. */
  @SuppressWarnings("deprecation") // Beam translates bounded pipelines to Flink's DataSet API.
  static Runner orEmbedded(RunOptions run) {
    String master = run.flinkMaster();
    if (ExecutionEnvironment.getExecutionEnvironment() instanceof ContextEnvironment client) {
      if (master != null) {
        throw KeywayException.invalid(
            "under flink run, name the cluster with its -m, not with --flink-master");
      }
      return new FlinkCluster(
          run, new Configuration(client.getConfiguration()), "the Flink cluster");
    }
    return master == null
        ? new EmbeddedFlink(run)
        : new FlinkCluster(run, settingsFor(master), "the Flink cluster at " + master);
  }

  private static Configuration settingsFor(String master) {
    InetSocketAddress address;
    try {
      address = NetUtils.parseHostPortAddress(master);
    } catch (IllegalArgumentException e) {
      throw KeywayException.invalid(
          "--flink-master is "
              + KeywayException.quote(master)
              + "; it must be HOST:PORT, such as localhost:8081",
          e);
    }
    return new Configuration()
        .set(DeploymentOptions.TARGET, "remote")
        .set(RestOptions.ADDRESS, address.getHostString())
        .set(RestOptions.PORT, address.getPort())
        .set(org.apache.flink.configuration.PipelineOptions.JARS, JobJars.find());
  }

  private FlinkCluster(RunOptions run, Configuration target, String name) {
    this.run = run;
    this.name = name;
    settings = FlinkOptions.flink(run);
    settings.addAll(target);
    // WorkerProbe takes the place of the client's heartbeats, which Flink 1.20.1 refuses to read.
    settings.set(DeploymentOptions.SHUTDOWN_IF_ATTACHED, false);
    FlinkOptions.limitRestarts(run, settings);
    Collection<TaskManagerInfo> workers = askForWorkers();
    int slots = workers.stream().mapToInt(TaskManagerInfo::getNumberSlots).sum();
    parallelism =
        run.parallelismOr(target.getOptional(CoreOptions.DEFAULT_PARALLELISM).orElse(slots));
    if (parallelism == 0) {
      throw KeywayException.failed(
          name
              + " has no TaskManager; start one or, if it starts them on demand, give --parallelism");
    }
    if (slots > 0 && parallelism > slots) {
      throw KeywayException.invalid(
          "the parallelism is " + parallelism + ", but " + name + " has slots for only " + slots);
    }
    heap =
        workers.stream()
            .map(worker -> worker.getMemoryConfiguration().getTaskHeap())
            .filter(Objects::nonNull)
            .min(Long::compare)
            .orElse(FLINK_DEFAULT_HEAP);
  }

  private Collection<TaskManagerInfo> askForWorkers() {
    try (RestClusterClient<?> client =
        connect(new Configuration(settings).set(RestOptions.RETRY_MAX_ATTEMPTS, 0))) {
      return client
          .sendRequest(
              TaskManagersHeaders.getInstance(),
              EmptyMessageParameters.getInstance(),
              EmptyRequestBody.getInstance())
          .orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS)
          .join()
          .getTaskManagerInfos();
    } catch (CompletionException e) {
      throw unreachable(e);
    }
  }

  private <T> RestClusterClient<T> connect(Configuration with) {
    ClusterClientFactory<T> factory =
        new DefaultClusterClientServiceLoader().getClusterClientFactory(with);
    try (ClusterDescriptor<T> descriptor = factory.createClusterDescriptor(with)) {
      T id = factory.getClusterId(with);
      if (id == null) {
        throw KeywayException.invalid(
            "Keyway needs a Flink session cluster that is running; name one to flink run");
      }
      return (RestClusterClient<T>) descriptor.retrieve(id).getClusterClient();
    } catch (ClusterRetrieveException e) {
      throw unreachable(e);
    }
  }

  private KeywayException unreachable(Exception e) {
    String reason =
        e.getCause() instanceof TimeoutException
            ? "no answer in " + ANSWER_SECONDS + " s"
            : Jobs.rootOf(e);
    return KeywayException.failed(
        "cannot reach "
            + name
            + ": "
            + reason
            + ". Check that it is up, and that this is its REST address",
        e);
  }

  @Override
  public long heap() {
    return heap;
  }

  @Override
  public int parallelism() {
    return parallelism;
  }

  @Override
  public void check(Plan plan) {
    for (Database database : plan.databases()) {
      if (database.isEmbedded()) {
        throw KeywayException.invalid(
            database
                + " is an embedded database, which a cluster's workers cannot share; use a database server, or run without the cluster");
      }
      if (!database.isPortable()) {
        throw KeywayException.invalid(
            database
                + " has its password written out, which would put it in the cluster's job graph; write it as ${env.NAME}, and set NAME here and on each TaskManager");
      }
    }
  }

  @Override
  public PipelineOptions options(Workspace workspace) throws IOException {
    shareWithGroup(Path.of(workspace.folder()));
    return FlinkOptions.beam(run, parallelism);
  }

  /** Lets in workers that run as another user, if the folder above is set aside for a group. */
  private void shareWithGroup(Path folder) throws IOException {
    if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Set<PosixFilePermission> above = Files.getPosixFilePermissions(run.tempDir());
      if (above.contains(PosixFilePermission.GROUP_WRITE)
          && !above.contains(PosixFilePermission.OTHERS_WRITE)) {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwx---"));
      }
    }
  }

  @Override
  public TaskResult run(BeamTranslator job, Workspace workspace)
      throws IOException, InterruptedException {
    try (RestClusterClient<?> client = connect(settings)) {
      return FlinkJob.run(job, workspace, settings, () -> client);
    }
  }
}
