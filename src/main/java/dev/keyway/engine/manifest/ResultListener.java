package dev.keyway.engine.manifest;

import java.io.Serializable;

/** Takes a task's result, or the sum of them all, on a worker. */
@FunctionalInterface
public interface ResultListener extends Serializable {
  void accept(TaskResult result);
}
