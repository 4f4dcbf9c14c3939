package dev.keyway.engine.manifest;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/**
 * What one successful attempt at a task did. Beam delivers one result for each task however often
 * it retries, so their sum, the manifest, holds each row and each staged part exactly once.
 */
public final class TaskResult implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final int NO_SPLIT = -1;

  private final Map<String, StepCounts> countsByStep = new HashMap<>();
  private int split = NO_SPLIT;
  private boolean isJoined;
  private boolean isInterim;

  /** An empty result of the same task, for what it reports before it ends. */
  public TaskResult interim() {
    TaskResult interim = new TaskResult();
    interim.split = split;
    interim.isJoined = isJoined;
    interim.isInterim = true;
    return interim;
  }

  /** Whether more results of its task are to come. */
  boolean isInterim() {
    return isInterim;
  }

  /** The number of the split that the task read, if it read one. */
  public int split() {
    return split;
  }

  public void noteSplit(int number) {
    split = number;
  }

  /** Whether the task took a bucket of a join, whose rows have no order among other buckets'. */
  public boolean isJoined() {
    return isJoined;
  }

  public void noteJoined() {
    isJoined = true;
  }

  public synchronized StepCounts stepCounts(String step) {
    return countsByStep.computeIfAbsent(step, name -> new StepCounts());
  }

  public void add(TaskResult other) {
    other.countsByStep.forEach((step, stepCounts) -> stepCounts(step).add(stepCounts));
  }
}
