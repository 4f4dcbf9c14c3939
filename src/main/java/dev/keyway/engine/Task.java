package dev.keyway.engine;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.ResultListener;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Secret;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One attempt at one split or bucket: the operators beneath a root, wired together. */
public final class Task {
  private final Job job;
  private final WorkerCache shared;
  private final Function<Exchange, ExchangeSource> broadcasts;
  private final List<StageNode> nodes;
  private final Map<Integer, Stage.Operator> operators = new HashMap<>();
  private final Map<StageNode.Port, Consumer<Batch>> outputs = new HashMap<>();
  private final TaskResult taskResult = new TaskResult();
  private final Consumer<ShuffleBlock> blocks;
  private @Nullable ResultListener earlyListener;
  private @Nullable RuntimeException downstreamFailure;
  private @Nullable StageNode culprit;

  /** Gives a task its rows. */
  public interface Feed {
    void run(Context root) throws IOException;
  }

  private interface Action {
    void run() throws IOException;
  }

  /** Takes the root first, then the nodes beneath it in order. */
  public Task(
      Job job,
      WorkerCache shared,
      List<StageNode> nodes,
      Function<Exchange, ExchangeSource> broadcasts,
      Consumer<ShuffleBlock> blocks) {
    this.blocks = blocks;
    this.job = job;
    this.shared = shared;
    this.nodes = nodes;
    this.broadcasts = broadcasts;
  }

  /** Runs to the end, or reports why not and throws. {@code order} is as in {@link Failure}. */
  public void run(long order, Feed feed) {
    shared.taskStarted();
    try {
      reportingFailure(
          order,
          () -> {
            open();
            feed(feed);
            finish();
          });
    } finally {
      shared.taskEnded();
    }
  }

  void open() {
    for (int i = nodes.size() - 1; i > 0; i--) {
      StageNode node = nodes.get(i);
      within(
          node,
          () ->
              operators.put(node.id(), requireNonNull(node.stage()).open(new Context(this, node))));
    }
  }

  void feed(Feed feed) {
    StageNode root = nodes.get(0);
    within(root, () -> feed.run(new Context(this, root)));
  }

  void finish() {
    nodes.subList(1, nodes.size()).forEach(node -> within(node, operator(node)::finish));
  }

  /** Does some of {@link #open}, {@link #feed} and {@link #finish}. A failure ends the task. */
  void reportingFailure(long order, Runnable work) {
    try {
      work.run();
    } catch (CancellationException stopped) {
      closeAfter(stopped);
      throw stopped;
    } catch (RuntimeException | OutOfMemoryError thrown) {
      if (downstreamFailure != null) {
        closeAfter(downstreamFailure);
        throw downstreamFailure;
      }
      throw report(thrown, order);
    }
  }

  private Stage.Operator operator(StageNode node) {
    return requireNonNull(operators.get(node.id()));
  }

  /** Blames the innermost node for whatever is thrown. */
  private void within(StageNode node, Action action) {
    try {
      action.run();
    } catch (IOException e) {
      culprit = node;
      throw new UncheckedIOException(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      culprit = culprit == null ? node : culprit;
      throw e;
    }
  }

  private KeywayException report(Throwable thrown, long order) {
    Step step = (culprit == null ? nodes.get(0) : culprit).step();
    closeAfter(thrown);
    // What a cancelled task throws is no reason for the run's failure.
    shared.checkRunning();
    KeywayException explained = Failure.explain(thrown).in(step.label());
    String message = Secret.redact(explained.getMessage());
    // A runner logs and displays what is thrown, and a driver's own exception may quote a URL.
    KeywayException safe = new KeywayException(explained.kind(), message, null);
    safe.setStackTrace(thrown.getStackTrace());
    Workspace workspace = job.workspace();
    if (workspace != null) {
      try {
        workspace.writeFailure(
            new Failure(
                step.name(),
                explained.kind(),
                message,
                Failure.traceOf(thrown),
                order,
                taskResult));
      } catch (IOException unreported) {
        safe.addSuppressed(unreported);
      }
    }
    return safe;
  }

  private void closeAfter(Throwable thrown) {
    for (Stage.Operator operator : operators.values()) {
      try {
        operator.close();
      } catch (IOException e) {
        thrown.addSuppressed(e);
      }
    }
    operators.clear();
  }

  Consumer<Batch> output(StageNode from, String name) {
    return outputs.computeIfAbsent(new StageNode.Port(from.id(), name), this::connect);
  }

  private Consumer<Batch> connect(StageNode.Port port) {
    List<StageNode> readers =
        nodes.stream()
            .flatMap(node -> node.inputs().stream().filter(port::equals).map(input -> node))
            .toList();
    return batch -> {
      shared.checkRunning();
      for (int i = 0; batch.size() > 0 && i < readers.size(); i++) {
        StageNode reader = readers.get(i);
        within(reader, () -> operator(reader).accept(batch));
      }
    };
  }

  /** Whether every stage that ends a flow has had enough. */
  boolean isSatisfied() {
    StageNode last = nodes.get(nodes.size() - 1);
    return nodes.size() > 1
        && operator(last).isSatisfied()
        && nodes.stream()
            .allMatch(
                node ->
                    node.id() == last.id()
                        || nodes.stream()
                            .flatMap(reader -> reader.inputs().stream())
                            .anyMatch(port -> port.node() == node.id()));
  }

  ExchangeSource broadcast(Exchange exchange) {
    return broadcasts.apply(exchange);
  }

  /** A runner may run the next transforms in this call, and their failures are not this task's. */
  public void emit(ShuffleBlock block) {
    try {
      blocks.accept(block);
    } catch (RuntimeException e) {
      downstreamFailure = e;
      throw e;
    }
  }

  /** Lets it report parts before it ends, which is safe only if no runner will repeat it. */
  public void reportEarlyTo(ResultListener listener) {
    earlyListener = listener;
  }

  boolean canReportEarly() {
    return earlyListener != null;
  }

  /** Reports some of a step's results at once, in place of with its own. */
  void reportEarly(Step step, StepCounts counts) {
    TaskResult early = taskResult.interim();
    early.stepCounts(step.name()).add(counts);
    requireNonNull(earlyListener).accept(early);
  }

  public TaskResult taskResult() {
    return taskResult;
  }

  public Job job() {
    return job;
  }

  WorkerCache shared() {
    return shared;
  }
}
