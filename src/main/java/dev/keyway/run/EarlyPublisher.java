package dev.keyway.run;

import static java.util.Objects.requireNonNull;

import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.file.FileWrite;
import dev.keyway.io.Draft;
import dev.keyway.io.Part;
import dev.keyway.io.PartBuffer;
import dev.keyway.jdbc.Script;
import dev.keyway.jdbc.publish.StagedWrite;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.EarlyLoad;
import dev.keyway.jdbc.write.StagedRows;
import dev.keyway.pipeline.plan.Plan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes a large job's first parts towards their destinations while it still runs: into the drafts
 * of text files, and into the open transaction of a run's one table. Nothing becomes visible.
 */
final class EarlyPublisher implements AutoCloseable {
  /** How much of a write is taken at a time, at least. Small runs thus publish nothing early. */
  private static final long LEAST_BYTES = 8 << 20;

  private static final long GIVE_WAY_MILLIS = 200;

  private final Plan plan;
  private final Consumer<Path> draftListener;
  private final Map<String, Lane> lanes = new HashMap<>();
  private final Map<String, Lane> unorderedLanes = new HashMap<>();
  private final Map<String, Draft> drafts = new ConcurrentHashMap<>();
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final @Nullable EarlyLoad table;
  private volatile boolean isClosed;

  /** One write's parts so far, and the work on those that were taken. */
  private final class Lane {
    final Consumer<List<Part>> destination;
    final List<Part> parts = new ArrayList<>();
    int taken;
    long freshBytes;
    CompletableFuture<Void> work = CompletableFuture.completedFuture(null);

    Lane(Consumer<List<Part>> destination) {
      this.destination = destination;
    }

    void add(List<Part> more) {
      parts.addAll(more);
      freshBytes += more.stream().mapToLong(Part::bytes).sum();
      if (freshBytes >= LEAST_BYTES) {
        List<Part> fresh = List.copyOf(parts.subList(taken, parts.size()));
        taken = parts.size();
        freshBytes = 0;
        work = work.thenRunAsync(() -> take(fresh), thread);
        // A table's load shares this thread, and may wait for a connection that a task holds.
        if (table == null && fresh.stream().anyMatch(part -> part.head() != null)) {
          PartBuffer.expect(work);
        }
      }
    }

    private void take(List<Part> fresh) {
      if (!isClosed) {
        destination.accept(fresh);
      }
    }

    /**
     * Goes on with the manifest's other parts, so that the disk takes one piece while the next is
     * copied. Waits for that, and returns how many it has taken.
     */
    int finish(List<Part> all) {
      if (!all.subList(0, taken).equals(parts.subList(0, taken))) {
        throw new IllegalStateException(
            "the manifest does not begin with the parts that were taken");
      }
      parts.subList(taken, parts.size()).clear();
      freshBytes = 0;
      all.subList(taken, all.size()).forEach(part -> add(List.of(part)));
      try {
        work.join();
      } catch (CompletionException e) {
        throw Failure.explain(requireNonNull(e.getCause()));
      }
      return taken;
    }
  }

  EarlyPublisher(Plan plan, List<Script> after, Consumer<Path> draftListener) {
    this.plan = plan;
    this.draftListener = draftListener;
    plan.files()
        .forEach(
            (step, file) -> {
              if (file.canStartEarly()) {
                lanes.put(step, new Lane(parts -> write(step, parts, other -> List.of())));
              }
            });
    table = onlyTable(plan, after);
    if (table != null) {
      start(table);
    }
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // Giving way throws nothing, and ends with the thread.
  private void start(EarlyLoad load) {
    for (String step : plan.tables().keySet()) {
      lanes.put(step, new Lane(load::load));
      unorderedLanes.put(step, new Lane(load::loadInAnyOrder));
    }
    thread.scheduleWithFixedDelay(
        load::giveWay, GIVE_WAY_MILLIS, GIVE_WAY_MILLIS, TimeUnit.MILLISECONDS);
  }

  /**
   * With more than one write or one database, the order of their locks matters; then none starts.
   */
  private static @Nullable EarlyLoad onlyTable(Plan plan, List<Script> after) {
    if (plan.tables().size() != 1) {
      return null;
    }
    DatabaseWrite write = plan.tables().values().iterator().next();
    return after.stream().allMatch(script -> script.database().id().equals(write.database().id()))
        ? write.early()
        : null;
  }

  /** Takes the next result of the read tasks, or one of any task of a join. Returns at once. */
  synchronized void add(TaskResult taskResult) {
    if (!isClosed) {
      (taskResult.isJoined() ? unorderedLanes : lanes)
          .forEach((step, lane) -> lane.add(taskResult.stepCounts(step).parts()));
    }
  }

  private void write(String step, List<Part> parts, Function<String, List<Part>> partsOfStep) {
    FileWrite file = requireNonNull(plan.files().get(step));
    Draft draft = drafts.get(step);
    if (draft == null) {
      drafts.put(step, file.prepare(parts, partsOfStep, draftListener));
    } else {
      file.extend(draft, parts);
    }
  }

  /** Completes a file's draft, once the job has ended. */
  synchronized void complete(String step, Function<String, List<Part>> partsOfStep) {
    List<Part> parts = partsOfStep.apply(step);
    Lane lane = lanes.get(step);
    write(step, parts.subList(lane == null ? 0 : lane.finish(parts), parts.size()), partsOfStep);
    requireNonNull(plan.files().get(step)).seal(draft(step));
  }

  /** The draft of a file that is complete. */
  Draft draft(String step) {
    return requireNonNull(drafts.get(step));
  }

  /** Leaves a file's draft where it is, even if it has not been published. */
  void release(String step) {
    drafts.remove(step);
  }

  /**
   * Waits for the parts that a table is taking, once the job has ended. It loads the rest later.
   */
  synchronized StagedWrite staged(String step, DatabaseWrite write, StagedRows rows) {
    if (table != null) {

      stop();
    }
    return new StagedWrite(step, write, rows, table);
  }

  private void stop() {
    isClosed = true;
    if (!thread.isShutdown()) {
      CompletableFuture.runAsync(thread::shutdown, thread).join();
    }
  }

  /** Rolls back what no transaction has taken over, and removes unpublished drafts. */
  @Override
  public synchronized void close() {
    if (table != null) {
      table.abort();
    }
    stop();
    drafts.values().forEach(Draft::close);
    if (table != null) {
      table.close();
    }
  }
}
