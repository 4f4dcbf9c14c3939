package dev.keyway.transforms.stream;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.engine.InlineTask;
import dev.keyway.engine.Stage;
import dev.keyway.engine.WorkerCache;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.jdbc.ConnectionPool;
import dev.keyway.match.Matcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** One DoFn's hold on what its JVM keeps for a lookup: the reference, or the cache of a query. */
final class StreamWorker implements AutoCloseable {
  private final StreamPlan plan;
  private final WorkerCache shared;
  private final QueryCache queryCache;
  private final @Nullable ReloadingMatcher reloading;

  /** What queries have learned: candidates, and how keys are spelled. A refresh forgets it all. */
  private static final class QueryCache {
    private WorkerCache contents = new WorkerCache();
    private long startedAt = System.nanoTime();

    synchronized WorkerCache youngerThan(Duration refresh) {
      if (age().compareTo(refresh) > 0) {
        contents = new WorkerCache();
        startedAt = System.nanoTime();
      }
      return contents;
    }

    synchronized Duration age() {
      return Duration.ofNanos(System.nanoTime() - startedAt);
    }
  }

  StreamWorker(StreamPlan plan) {
    this.plan = plan;
    shared = WorkerCache.acquire(plan.id());
    queryCache = shared.get("query cache", QueryCache.class, QueryCache::new);
    reloading =
        plan.reference() instanceof StreamReference.Reloaded source
            ? shared.get(
                "reference",
                ReloadingMatcher.class,
                () ->
                    ReloadingMatcher.start(
                        source.name(), () -> source.loader().load(plan.join()), plan.settings()))
            : null;
  }

  /** Starts a stage, which shares the cache of queries with this JVM's other tasks. */
  InlineTask open(Stage stage) {
    return new InlineTask(
        plan.step(),
        stage,
        StreamOutputs.NAMES,
        queryCache.youngerThan(plan.settings().refreshOrDefault()));
  }

  /** The latest copy of a reference that is reloaded. */
  Matcher latest() {
    return requireNonNull(reloading).current();
  }

  /** The matcher of a side input, whose blocks only the first of this JVM's DoFns reads. */
  Matcher index(Supplier<Iterable<KV<Integer, ShuffleBlock>>> blocks) {
    return shared.get("side input", Matcher.class, () -> index(blocks.get()));
  }

  private Matcher index(Iterable<KV<Integer, ShuffleBlock>> blocks) {
    Schema schema = plan.join().rule().reference();
    BatchBuilder all = new BatchBuilder(schema);
    try {
      for (KV<Integer, ShuffleBlock> block : blocks) {
        block.getValue().forEach(schema, all::appendAll);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return plan.join()
        .index(
            all.build(), (row, problem) -> Rejects.FAIL.reject(row, "the reference: " + problem));
  }

  /** Reports how old the oldest rows are that a match may come from. */
  void reportAge() {
    if (!(plan.reference() instanceof StreamReference.SideInput)) {
      plan.metrics().referenceAge(reloading != null ? reloading.age() : queryCache.age());
    }
  }

  @Override
  public void close() {
    WorkerCache.release(plan.id());
    ConnectionPool.closeAll();
  }
}
