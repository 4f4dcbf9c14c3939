package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.jdbc.ConnectionPool;
import java.io.IOException;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.api.common.functions.RichMapPartitionFunction;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.Collector;

/**
 * Runs in each slot of a cluster's job, from its start to its end. It ends the job for good if the
 * worker does not share the staging folder or the launcher has died, and has the worker let go of
 * the job's connections and classes afterwards.
 */
final class WorkerProbe extends RichMapPartitionFunction<Integer, Integer> {
  /** The last pulse of a launcher that was interrupted. */
  static final long INTERRUPTED = -1;

  private static final long serialVersionUID = 1L;
  private static final long POLL_MILLIS = 200;

  private final Workspace workspace;
  private final Duration patience;
  private transient long changed;

  /** The launcher counts as dead once its pulse has not changed for {@code patience}. */
  WorkerProbe(Workspace workspace, Duration patience) {
    this.workspace = workspace;
    this.patience = patience;
  }

  @Override
  public void mapPartition(Iterable<Integer> ignored, Collector<Integer> none)
      throws IOException, InterruptedException {
    getRuntimeContext()
        .registerUserCodeClassLoaderReleaseHookIfAbsent("keyway", WorkerProbe::release);
    ignored.forEach(element -> {});
    try {
      watch();
    } catch (KeywayException hopeless) {
      ConnectionPool.abortAll();
      throw new SuppressRestartsException(hopeless);
    } catch (InterruptedException cancelled) {
      // Flink also cancels this task to restart it, while the job's other tasks go on.
      // But after a long silence, another worker's probe was only the first to give up.
      if (workspace.readPulse().equals(Optional.of(INTERRUPTED))
          || System.nanoTime() - changed > patience.toNanos() / 2) {
        ConnectionPool.abortAll();
      }
      throw cancelled;
    }
  }

  private void watch() throws IOException, InterruptedException {
    Optional<Long> last = Optional.empty();
    changed = System.nanoTime();
    for (workspace.checkShared(); !workspace.hasManifest(); workspace.checkShared()) {
      Optional<Long> pulse = workspace.readPulse();
      if (pulse.isPresent() && !pulse.equals(last)) {
        last = pulse;
        changed = System.nanoTime();
      } else if (System.nanoTime() - changed > patience.toNanos()) {
        throw KeywayException.failed(
            "the workers have had no sign of the launcher for " + patience.toSeconds() + " s");
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** A driver that stayed registered would keep all of the job's classes in the TaskManager. */
  private static void release() {
    ConnectionPool.closeAll();
    // Listing the drivers loads, and so registers, this job's copy of those that other jobs use.
    DriverManager.getDrivers();
    for (Driver driver : DriverManager.drivers().toList()) {
      try {
        if (driver.getClass().getClassLoader() == WorkerProbe.class.getClassLoader()) {
          DriverManager.deregisterDriver(driver);
        }
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
