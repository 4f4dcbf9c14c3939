package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.Workers;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.jdbc.Database;
import dev.keyway.pipeline.plan.Plan;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.flink.client.cli.ClientOptions;
import org.apache.flink.client.deployment.ClusterClientFactory;
import org.apache.flink.client.deployment.ClusterDescriptor;
import org.apache.flink.client.deployment.ClusterRetrieveException;
import org.apache.flink.client.deployment.DefaultClusterClientServiceLoader;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.client.program.StreamContextEnvironment;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.taskmanager.TaskManagerInfo;
import org.apache.flink.runtime.rest.messages.taskmanager.TaskManagersHeaders;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.NetUtils;
import org.jspecify.annotations.Nullable;

/**
 * A Flink session cluster: the one at {@code --flink-master}, or the one that {@code flink run}
 * chose.
 */
final class FlinkCluster implements Runner {
  private static final long ANSWER_SECONDS = 15;
  private static final long FLINK_DEFAULT_HEAP = 384 << 20;

  private final RunOptions run;
  private final FlinkSession session;
  private final String name;
  private final Workers workers;

  /** The runner for {@code --runner flink}. A cluster has answered by the time it returns. */
  static Runner orEmbedded(RunOptions run) {
    String master = run.flinkMaster();
    if (StreamExecutionEnvironment.getExecutionEnvironment()
        instanceof StreamContextEnvironment client) {
      if (master != null) {
        throw KeywayException.invalid(
            "under flink run, name the cluster with its -m, not with --flink-master");
      }
      return chosenByClient(run, Configuration.fromMap(client.getConfiguration().toMap()));
    }
    return master == null
        ? new EmbeddedFlink(run)
        : new FlinkCluster(
            run, settingsFor(master), JobJars.find(), "the Flink cluster at " + master);
  }

  /** Flink's client may name its cluster by an id, as on YARN, so this asks for the address. */
  private static <T> Runner chosenByClient(RunOptions run, Configuration client) {
    ClusterClientFactory<T> factory =
        new DefaultClusterClientServiceLoader().getClusterClientFactory(client);
    T id = factory.getClusterId(client);
    if (id == null) {
      throw KeywayException.invalid(
          "Keyway needs a Flink session cluster that is running; name one to flink run");
    }
    String name = "the Flink cluster";
    try (ClusterDescriptor<T> descriptor = factory.createClusterDescriptor(client);
        ClusterClient<T> cluster = descriptor.retrieve(id).getClusterClient()) {
      client.addAll(settingsFor(URI.create(cluster.getWebInterfaceURL()).getAuthority()));
    } catch (ClusterRetrieveException e) {
      throw unreachable(name, e);
    }

    return new FlinkCluster(run, client, null, name);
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
        .set(RestOptions.ADDRESS, address.getHostString())
        .set(RestOptions.PORT, address.getPort());
  }

  private FlinkCluster(
      RunOptions run, Configuration target, @Nullable List<String> jars, String name) {
    this.run = run;
    this.name = name;
    Configuration settings = FlinkOptions.flink(run);
    settings.addAll(target);
    // Heartbeat takes the place of the client's heartbeats, which Flink 1.20.1 refuses to read.
    settings.set(DeploymentOptions.SHUTDOWN_IF_ATTACHED, false);
    session = new FlinkSession(settings, jars);
    Collection<TaskManagerInfo> managers = askForWorkers();
    int slots = managers.stream().mapToInt(TaskManagerInfo::getNumberSlots).sum();
    int parallelism =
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
    workers =
        new Workers(
            Workers.Kind.CLUSTER,
            parallelism,
            Math.min(
                parallelism,
                managers.stream().mapToInt(TaskManagerInfo::getNumberSlots).max().orElse(0)),
            managers.stream()
                .map(manager -> manager.getMemoryConfiguration().getTaskHeap())
                .filter(Objects::nonNull)
                .min(Long::compare)
                .orElse(FLINK_DEFAULT_HEAP));
  }

  private Collection<TaskManagerInfo> askForWorkers() {
    try (RestClusterClient<?> client =
        FlinkSession.connect(
            new Configuration(session.settings()).set(RestOptions.RETRY_MAX_ATTEMPTS, 0))) {
      return client
          .sendRequest(
              TaskManagersHeaders.getInstance(),
              EmptyMessageParameters.getInstance(),
              EmptyRequestBody.getInstance())
          .orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS)
          .join()
          .getTaskManagerInfos();
    } catch (CompletionException e) {
      throw unreachable(name, e);
    }
  }

  private static KeywayException unreachable(String name, Exception e) {
    String reason =
        e.getCause() instanceof TimeoutException
            ? "no answer in " + ANSWER_SECONDS + " s"
            : Failure.rootOf(e);
    return KeywayException.failed(
        "cannot reach "
            + name
            + ": "
            + reason
            + ". Check that it is up, and that this is its REST address",
        e);
  }

  @Override
  public Workers workers() {
    return workers;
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
  public PipelineOptions options() {
    return FlinkOptions.beam(run, workers.parallelism());
  }

  @Override
  public WorkerHook hook() {
    return new FlinkHook(
        new ClusterWorker(
            session
                .settings()
                .getOptional(ClientOptions.CLIENT_HEARTBEAT_TIMEOUT)
                .orElse(ClusterWorker.DEFAULT_PATIENCE)));
  }

  @Override
  public void run(Pipeline pipeline, Workspace workspace) throws IOException, InterruptedException {
    try (Heartbeat heartbeat = new Heartbeat(workspace)) {
      heartbeat.start();
      session.run(pipeline, workspace);
    }
  }

  @Override
  public Restarts restarts() {
    return FlinkOptions.restarts(run, session.settings());
  }
}
