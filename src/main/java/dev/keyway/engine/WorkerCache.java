package dev.keyway.engine;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.spill.HeapBudget;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** What one job's tasks share within a JVM. It lasts while any DoFn of the job is set up. */
public final class WorkerCache {
  private static final Map<String, WorkerCache> JOBS = new HashMap<>();
  private static final long STOP_WAIT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Map<String, Slot> slots = new ConcurrentHashMap<>();
  private int users;
  private int runningTasks;
  private volatile boolean isStopped;
  private volatile @Nullable KeywayException abortion;
  private @Nullable Closeable started;

  private static final class Slot {
    @Nullable Object value;
  }

  public static synchronized WorkerCache acquire(String job) {
    WorkerCache shared = JOBS.computeIfAbsent(job, id -> new WorkerCache());
    shared.users++;
    return shared;
  }

  public static synchronized void release(String job) {
    WorkerCache cache = JOBS.get(job);
    if (cache != null && --cache.users == 0) {
      JOBS.remove(job);
      cache.end();
    }
  }

  /** Sets this JVM up for the job, unless one of its DoFns has done so. */
  public synchronized void startOnce(Job job, WorkerHook hook) throws IOException {
    Workspace workspace = job.workspace();
    if (started == null && workspace != null) {
      if (job.workers().tasksEach() > 0) {
        HeapBudget.divideAmong(job.workers().tasksEach());
      }
      started = hook.start(workspace, failure -> abortion = failure);
    }
  }

  private synchronized void end() {
    IOUtils.closeQuietly(started);
    for (Slot slot : slots.values()) {
      if (slot.value instanceof Closeable open) {
        IOUtils.closeQuietly(open);
      }
    }
  }

  /** A value that is made once. One that is {@link Closeable} is closed with the last DoFn. */
  public <T> T get(String key, Class<T> type, Supplier<T> maker) {
    Slot slot = slots.computeIfAbsent(key, absent -> new Slot());
    synchronized (slot) {
      if (slot.value == null) {
        slot.value = maker.get();
      }
      return type.cast(slot.value);
    }
  }

  synchronized void taskStarted() {
    checkRunning();
    runningTasks++;
  }

  synchronized void taskEnded() {
    runningTasks--;
    notifyAll();
  }

  public void checkRunning() {
    KeywayException reason = abortion;
    if (reason != null) {
      throw reason;
    }
    // A runner interrupts the tasks that it cancels.
    if (isStopped || Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the run was stopped");
    }
  }

  /**
   * Makes this JVM's tasks give up at their next batch, waits for that, and frees what they shared.
   * An interrupt does not end the wait: it is why a cancelled run stops, and its staging folder can
   * be removed only once no task writes there.
   */
  public synchronized void stop() {
    isStopped = true;
    boolean wasInterrupted = false;
    long deadline = System.nanoTime() + STOP_WAIT_NANOS;
    while (runningTasks > 0 && System.nanoTime() - deadline < 0) {
      try {
        wait(100);
      } catch (InterruptedException e) {
        wasInterrupted = true;
      }
    }
    slots.clear();
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
