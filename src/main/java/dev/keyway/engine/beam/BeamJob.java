package dev.keyway.engine.beam;

import dev.keyway.engine.Graph;
import dev.keyway.engine.Job;
import dev.keyway.engine.WorkerCache;
import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.LocalManifest;
import dev.keyway.engine.manifest.ResultListener;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.jdbc.staging.StagingLoad;
import dev.keyway.jdbc.staging.StagingTable;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.beam.sdk.Pipeline;
import org.jspecify.annotations.Nullable;

/** A graph as a Beam pipeline of its own, which the launcher runs once. */
public final class BeamJob {
  private final BeamTranslator translated;
  private final Workspace workspace;
  private final WorkerHook hook;
  private final @Nullable LocalManifest local;

  /** Runs a pipeline, and returns only if it succeeds. */
  @FunctionalInterface
  public interface Execution {
    void run(Pipeline pipeline) throws IOException, InterruptedException;
  }

  /**
   * Translates a graph.
   *
   * @param pipeline asked once the sources are split, so that Beam can start up meanwhile
   * @param stagingTables those that the workers load once the manifest is known, by step
   * @param listener hears results early, as {@link LocalManifest} says, if the workers are local
   *     and load no staging table
   */
  public BeamJob(
      Graph graph,
      Supplier<Pipeline> pipeline,
      Workspace workspace,
      WorkerHook hook,
      Map<String, StagingTable> stagingTables,
      Consumer<TaskResult> listener) {
    this.workspace = workspace;
    this.hook = hook;
    local =
        graph.workers().isLocal() && stagingTables.isEmpty() ? new LocalManifest(listener) : null;
    translated = new BeamTranslator(graph, pipeline, workspace, hook, local);
    if (local == null) {
      translated.onManifest(new ManifestWriter(workspace));
    }
    stagingTables.forEach(this::load);
  }

  private void load(String step, StagingTable table) {
    Job job = translated.job();
    WorkerHook workerHook = hook;
    StagingLoad.Presence presence =
        () -> {
          WorkerCache cache = WorkerCache.acquire(job.id());
          try {
            cache.startOnce(job, workerHook);
          } catch (IOException | RuntimeException e) {
            WorkerCache.release(job.id());
            throw e;
          }
          return () -> WorkerCache.release(job.id());
        };
    translated.parts(step).apply("staging table of " + step, new StagingLoad(table, presence));
  }

  /**
   * Runs the job and returns its manifest. When it returns or throws, no task of the job is at work
   * in this JVM, which the Direct Runner alone does not promise.
   */
  public TaskResult run(Execution execution) throws IOException, InterruptedException {
    String id = translated.job().id();
    WorkerCache cache = WorkerCache.acquire(id);
    try {
      translated.localStages().forEach((key, stages) -> cache.get(key, Object.class, () -> stages));
      execution.run(translated.pipeline());
      return local != null ? local.sum() : workspace.readManifest();
    } finally {
      cache.stop();
      WorkerCache.release(id);
    }
  }

  private record ManifestWriter(Workspace workspace) implements ResultListener {
    @Override
    public void accept(TaskResult manifest) {
      try {
        workspace.writeManifest(manifest);
      } catch (IOException e) {
        throw Failure.explain(e);
      }
    }
  }
}
