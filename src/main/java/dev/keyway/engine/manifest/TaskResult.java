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

  private static final int NO_TURN = -1;

  private final Map<String, StepCounts> countsByStep = new HashMap<>();
  private int turn = NO_TURN;
  private boolean isJoined;
  private boolean isInterim;

  /** An empty result of the same task, for what it reports before it ends. */
  public TaskResult interim() {
    TaskResult interim = new TaskResult();
    interim.turn = turn;
    interim.isJoined = isJoined;
    interim.isInterim = true;
    return interim;
  }

  /** Whether more results of its task are to come. */
  boolean isInterim() {
    return isInterim;
  }

  /** Whether the task read a source, and not what other tasks wrote. */
  public boolean isRead() {
    return turn != NO_TURN;
  }

  /** Where a read comes among the job's reads, counted from 0. */
  int turn() {
    return turn;
  }

  public void noteTurn(int number) {
    turn = number;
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
