package dev.keyway.engine.beam;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.Task;
import dev.keyway.engine.Work;
import dev.keyway.engine.WorkerCache;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.jdbc.ConnectionPool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;

/**
 * The one DoFn that runs stages: each element stands for whole tasks. It emits a task's result only
 * once the task has succeeded, and Beam discards the blocks of an attempt that fails.
 */
final class FusedStagesFn<T> extends DoFn<T, Object> {
  static final TupleTag<KV<Integer, TaskResult>> RESULTS = new TupleTag<>("results");
  private static final long serialVersionUID = 1L;

  private final String jobId;
  private final String name;

  /** As bytes, since a runner may serialize a DoFn again for every bundle. */
  private final byte @Nullable [] packedStages;

  private transient @Nullable FusedStages<T> stages;
  private transient @Nullable WorkerCache cache;

  /** Takes no bytes for stages that the launcher puts in the {@link WorkerCache} by name. */
  FusedStagesFn(String jobId, String name, byte @Nullable [] packedStages) {
    this.jobId = jobId;
    this.name = name;
    this.packedStages = packedStages;
  }

  @Setup
  @SuppressWarnings("unchecked") // The translator made both for one input.
  public void setUp() {
    cache = WorkerCache.acquire(jobId);
    cache.checkRunning();
    stages =
        (FusedStages<T>)
            cache.get(
                name, FusedStages.class, () -> FusedStages.unpack(requireNonNull(packedStages)));
  }

  @ProcessElement
  public void process(ProcessContext context) throws IOException {
    FusedStages<T> fused = requireNonNull(stages);
    try {
      requireNonNull(cache).startOnce(fused.job(), fused.hook());
      fused.tasks().forEach(context.element(), fused.job(), work -> run(work, fused, context));
    } catch (KeywayException failure) {
      throw fused.hook().withoutRetry(failure);
    }
  }

  private void run(Work work, FusedStages<T> fused, ProcessContext context) {
    Consumer<ShuffleBlock> output =
        block ->
            context.output(
                requireNonNull(fused.tagsByExchange().get(block.exchange())),
                KV.of(block.bucket(), block));
    Task task =
        new Task(
            fused.job(),
            requireNonNull(cache),
            requireNonNull(fused.nodesByRoot().get(work.root())),
            exchange -> broadcast(exchange, context),
            output);
    if (fused.eachResult() != null && fused.job().workers().isLocal()) {
      task.reportEarlyTo(fused.eachResult());
    }
    task.run(work.order(), work::run);
    List<TaskResult> results = new ArrayList<>(work.earlierResults());
    results.add(task.taskResult());
    for (TaskResult result : results) {
      if (fused.eachResult() != null) {
        fused.eachResult().accept(result);
      } else if (fused.carrier() != null) {
        output.accept(ShuffleBlock.finished(fused.carrier(), result));
      } else {
        context.output(RESULTS, KV.of(0, result));
      }
    }
  }

  private ExchangeSource broadcast(Exchange exchange, ProcessContext context) {
    List<ShuffleBlock> blocks = new ArrayList<>();
    for (PCollectionView<Iterable<KV<Integer, ShuffleBlock>>> view :
        requireNonNull(stages).views()) {
      for (KV<Integer, ShuffleBlock> block : context.sideInput(view)) {
        if (block.getValue().exchange() == exchange.id()) {
          blocks.add(block.getValue());
        }
      }
    }
    return new ExchangeSource(exchange, blocks);
  }

  @Teardown
  public void tearDown() {
    if (cache != null) {
      cache = null;
      WorkerCache.release(jobId);
    }
    if (stages != null && stages.job().workspace() == null) {
      // A job of the Java API has no launcher to do this afterwards.
      ConnectionPool.closeAll();
    }
  }
}
