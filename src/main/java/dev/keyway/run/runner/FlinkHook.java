package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.manifest.Workspace;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Adds to a hook that Flink does not restart a job for a bad row or a database's error. */
record FlinkHook(WorkerHook worker) implements WorkerHook {
  @Override
  public Closeable start(Workspace workspace, Consumer<KeywayException> abort) throws IOException {
    return worker.start(workspace, abort);
  }

  @Override
  public RuntimeException withoutRetry(KeywayException failure) {
    return new SuppressRestartsException(failure);
  }
}
