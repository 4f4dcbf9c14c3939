package dev.keyway.engine;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Workspace;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Consumer;

/** What a runner adds to the life of a job on each of its workers. By default, nothing. */
public interface WorkerHook extends Serializable {
  WorkerHook NONE = new WorkerHook() {};

  /**
   * Called when a JVM takes up the job. The result is closed once it has none of the job's DoFns.
   *
   * @param abort makes the JVM's tasks fail at their next batch
   */
  default Closeable start(Workspace workspace, Consumer<KeywayException> abort) throws IOException {
    return () -> {};
  }

  /** What to throw so that the runner does not try again, since it would fail in the same way. */
  default RuntimeException withoutRetry(KeywayException failure) {
    return failure;
  }
}
