package dev.keyway.engine.manifest;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Sums the results of a job whose tasks run once each, in the launcher's JVM. It passes on those of
 * the read tasks as they come, in the order of their splits, and those of a join's tasks at once.
 */
public final class LocalManifest implements ResultListener {
  private static final long serialVersionUID = 1L;

  private final Consumer<TaskResult> listener;
  private final TaskResult sum = new TaskResult();
  private final Map<Integer, Queue<TaskResult>> waiting = new HashMap<>();
  private int next;

  /** The listener is called on the tasks' threads, so it must not keep them waiting. */
  public LocalManifest(Consumer<TaskResult> listener) {
    this.listener = listener;
  }

  @Override
  public synchronized void accept(TaskResult taskResult) {
    sum.add(taskResult);
    if (taskResult.isJoined()) {
      listener.accept(taskResult);
    }
    if (taskResult.isRead()) {
      waiting.computeIfAbsent(taskResult.turn(), turn -> new ArrayDeque<>()).add(taskResult);
    }
    for (Queue<TaskResult> due = waiting.remove(next); due != null; due = waiting.remove(next)) {
      for (TaskResult result : due) {
        listener.accept(result);
        next += result.isInterim() ? 0 : 1;
      }
    }
  }

  public synchronized TaskResult sum() {
    return sum;
  }
}
