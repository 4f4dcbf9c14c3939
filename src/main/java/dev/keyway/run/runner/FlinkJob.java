package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.beam.BeamTranslator;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.Plan;
import org.apache.flink.api.common.operators.GenericDataSourceBase;
import org.apache.flink.api.common.operators.Operator;
import org.apache.flink.api.common.operators.SingleInputOperator;
import org.apache.flink.api.common.restartstrategy.RestartStrategies;
import org.apache.flink.api.java.ExecutionEnvironment;
import org.apache.flink.api.java.io.DiscardingOutputFormat;
import org.apache.flink.client.cli.ClientOptions;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.optimizer.Optimizer;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.util.Visitor;

/**
 * Submits what Beam's Flink runner has translated, and sees it to its end. Beam's own way to submit
 * keeps the job's handle to itself, so it can neither cancel the job nor show the workers that the
 * launcher is alive.
 */
@SuppressWarnings("deprecation") // Beam translates bounded pipelines to Flink's DataSet API.
final class FlinkJob extends ExecutionEnvironment {
  private static final long POLL_MILLIS = 200;
  private static final int POLLS_A_PULSE = 5;
  private static final long CANCEL_SECONDS = 8;

  private final Supplier<ClusterClient<?>> cluster;
  private final Workspace workspace;

  private FlinkJob(
      Configuration settings, Supplier<ClusterClient<?>> cluster, Workspace workspace) {
    super(settings, FlinkJob.class.getClassLoader());
    this.cluster = cluster;
    this.workspace = workspace;
    // By default, Flink ends a whole TaskManager if a cancelled task still waits for a database.
    getConfig().setTaskCancellationTimeout(0);
    // A DataSet job takes its restart strategy only from here.
    RestartStrategies.fromConfiguration(settings).ifPresent(getConfig()::setRestartStrategy);
  }

  /** Runs a job whose options name the Flink runner and no master. */
  static TaskResult run(
      BeamTranslator job,
      Workspace workspace,
      Configuration settings,
      Supplier<ClusterClient<?>> cluster)
      throws IOException, InterruptedException {
    initializeContextEnvironment(() -> new FlinkJob(settings, cluster, workspace));
    try {
      return job.run();
    } finally {
      resetContextEnvironment();
    }
  }

  @Override
  public JobExecutionResult execute(String name) throws Exception {
    if (isRemote()) {
      Duration patience = getConfiguration().get(ClientOptions.CLIENT_HEARTBEAT_TIMEOUT);
      fromElements(0)
          .rebalance()
          .mapPartition(new WorkerProbe(workspace, patience))
          .name("probe")
          .output(new DiscardingOutputFormat<>());
    }
    Plan plan = createProgramPlan(name);
    plan.accept(new SpreadSplits());
    JobGraph graph =
        PipelineExecutorUtils.getJobGraph(plan, getConfiguration(), getUserCodeClassLoader());
    ClusterClient<?> client = cluster.get();
    CompletableFuture<JobID> submitted = client.submitJob(graph);
    JobResult result;
    try {
      result = await(client, submitted.get());
    } catch (InterruptedException | ExecutionException | RuntimeException e) {
      try {
        if (e instanceof InterruptedException) {
          workspace.writePulse(WorkerProbe.INTERRUPTED);
        }
      } finally {
        submitted
            .thenCompose(client::cancel)
            .thenCompose(accepted -> client.requestJobResult(graph.getJobID()))
            .orTimeout(CANCEL_SECONDS, TimeUnit.SECONDS)
            .exceptionally(leftToTheProbe -> null)
            .join();
      }
      throw e;
    }
    return result.toJobExecutionResult(getUserCodeClassLoader());
  }

  private boolean isRemote() {
    return getConfiguration().contains(DeploymentOptions.TARGET);
  }

  /**
   * Waits for the result. Once a task has reported a failure it gives up, since a cluster that
   * restarts jobs would only meet the same bad row again.
   */
  private JobResult await(ClusterClient<?> client, JobID id)
      throws InterruptedException, ExecutionException {
    for (long poll = 0; !client.getJobStatus(id).get().isGloballyTerminalState(); poll++) {
      try {
        if (workspace.readFailure().isPresent()) {
          throw KeywayException.failed("a task failed");
        }
        if (isRemote() && poll % POLLS_A_PULSE == 0) {
          workspace.writePulse(poll);
        }
      } catch (IOException e) {
        throw Failure.explain(e);
      }
      Thread.sleep(POLL_MILLIS);
    }
    return client.requestJobResult(id).get();
  }

  /**
   * Deals out the splits of a step that has side inputs. Flink does not chain such a step to its
   * source, so the first source task to start would take every split for its own slot.
   */
  private static final class SpreadSplits implements Visitor<Operator<?>> {
    private final Set<Operator<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    @Override
    public boolean preVisit(Operator<?> operator) {
      return seen.add(operator);
    }

    @Override
    public void postVisit(Operator<?> operator) {
      if (operator instanceof SingleInputOperator<?, ?, ?> step
          && step.getInput() instanceof GenericDataSourceBase
          && !step.getBroadcastInputs().isEmpty()) {
        step.setParameter(Optimizer.HINT_SHIP_STRATEGY, Optimizer.HINT_SHIP_STRATEGY_REPARTITION);
      }
    }
  }
}
