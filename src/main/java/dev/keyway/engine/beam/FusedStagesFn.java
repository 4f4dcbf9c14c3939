package dev.keyway.engine.beam;

import static java.util.Objects.requireNonNull;

import dev.keyway.engine.Task;
import dev.keyway.engine.Work;
import dev.keyway.engine.WorkerCache;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.jdbc.ConnectionPool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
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
  static final TupleTag<KV<Integer, TaskResult>> RESULTS = new TupleTag<>("receipts");

  private static final long serialVersionUID = 1L;

  private final String jobId;
  private final String name;

  /** As bytes, since a runner may serialize a DoFn again for every bundle. */
  private final byte @Nullable [] packedProgram;

  private transient @Nullable FusedStages<T> program;
  private transient @Nullable WorkerCache shared;

  /** Takes no bytes for a program that the launcher puts in {@link WorkerCache}, under the name. */
  FusedStagesFn(String jobId, String name, byte @Nullable [] packedProgram) {
    this.jobId = jobId;
    this.name = name;
    this.packedProgram = packedProgram;
  }

  @Setup
  @SuppressWarnings("unchecked") // The expansion made both for one input.
  public void setUp() {
    shared = WorkerCache.acquire(jobId);
    shared.checkRunning();
    program =
        (FusedStages<T>)
            shared.get(
                name, FusedStages.class, () -> FusedStages.unpack(requireNonNull(packedProgram)));
  }

  @ProcessElement
  public void process(ProcessContext context) throws IOException {
    FusedStages<T> current = requireNonNull(program);
    Workspace workspace = current.job().workspace();
    if (workspace != null) {
      workspace.checkShared();
    }
    Iterator<Work> works = requireNonNull(current.works().apply(context.element())).iterator();
    while (works.hasNext()) {
      TaskResult taskResult = run(works.next(), current, context);
      if (current.eachResult() == null) {
        context.output(RESULTS, KV.of(0, taskResult));
      } else {
        current.eachResult().accept(taskResult);
      }
    }
  }

  private TaskResult run(Work work, FusedStages<T> current, ProcessContext context) {
    Task task =
        new Task(
            current.job(),
            requireNonNull(shared),
            requireNonNull(current.nodesByRoot().get(work.root())),
            exchange -> broadcast(exchange, context),
            block ->
                context.output(
                    requireNonNull(current.tagsByExchange().get(block.exchange())),
                    KV.of(block.bucket(), block)));
    task.run(work.order(), work::run);
    return task.taskResult();
  }

  private ExchangeSource broadcast(Exchange exchange, ProcessContext context) {
    List<ShuffleBlock> blocks = new ArrayList<>();
    for (PCollectionView<Iterable<KV<Integer, ShuffleBlock>>> view :
        requireNonNull(program).views()) {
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
    if (shared != null) {
      WorkerCache.release(jobId);
    }
    if (program != null && program.job().workspace() == null) {
      // A job of the Java API has no launcher to do this afterwards.
      ConnectionPool.closeAll();
    }
  }
}
