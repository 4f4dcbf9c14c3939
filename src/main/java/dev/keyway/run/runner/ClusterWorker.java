package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.WorkerHook;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.ConnectionPool;
import java.io.Closeable;
import java.io.IOException;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * Keyway's manners on a worker that outlives its jobs. It refuses a job whose staging folder it
 * does not share, ends one whose launcher has died, and lets go of the job's connections.
 *
 * @param patience how long the launcher's heartbeat may stand still
 */
record ClusterWorker(Duration patience) implements WorkerHook {
  static final Duration DEFAULT_PATIENCE = Duration.ofMinutes(3);
  private static final long POLL_MILLIS = 1_000;

  /** The job's own JDBC drivers, while none of its DoFns is set up. */
  private static final List<Driver> SET_ASIDE = new ArrayList<>();

  @Override
  public Closeable start(Workspace workspace, Consumer<KeywayException> abort) throws IOException {
    if (!workspace.isShared()) {
      throw KeywayException.invalid(
          "a worker cannot use the staging folder "
              + workspace.folder()
              + "; give --temp-dir a place that the launcher and every worker may write to, such as s3://bucket/folder, or a folder that they all mount at one path");
    }
    restoreDrivers();
    Thread watchdog = new Thread(() -> watch(workspace, abort), "keyway-watchdog");
    watchdog.setDaemon(true);
    watchdog.start();
    return () -> {
      watchdog.interrupt();
      ConnectionPool.closeAll();
      setDriversAside();
    };
  }

  private void watch(Workspace workspace, Consumer<KeywayException> abort) {
    try {
      abort.accept(KeywayException.failed(awaitReasonToEnd(workspace)));
      ConnectionPool.abortAll();
    } catch (InterruptedException jobHasEnded) {
      Thread.currentThread().interrupt();
    }
  }

  private String awaitReasonToEnd(Workspace workspace) throws InterruptedException {
    long last = 0;
    long changed = System.nanoTime();
    while (System.nanoTime() - changed < patience.toNanos()) {
      Thread.sleep(POLL_MILLIS);
      try {
        if (workspace.isStopped()) {
          return "the launcher has stopped the run";
        }
        long heartbeat = workspace.readHeartbeat();
        if (heartbeat > last) {
          last = heartbeat;
          changed = System.nanoTime();
        }
      } catch (IOException e) {
        LoggerFactory.getLogger(ClusterWorker.class).info("No heartbeat: {}", Storage.explain(e));
      }
    }
    return "the workers have had no sign of the launcher for " + patience.toSeconds() + " s";
  }

  /** A driver that stayed registered would keep all of the job's classes in the worker for good. */
  private static synchronized void setDriversAside() throws IOException {
    ClassLoader job = ClusterWorker.class.getClassLoader();
    if (job == ClassLoader.getSystemClassLoader()) {
      return;
    }
    // Listing the drivers loads, and so registers, this job's copy of those that other jobs use.
    DriverManager.getDrivers();
    for (Driver driver : DriverManager.drivers().toList()) {
      try {
        if (driver.getClass().getClassLoader() == job) {
          DriverManager.deregisterDriver(driver);
          SET_ASIDE.add(driver);
        }
      } catch (SQLException e) {
        throw new IOException(e);
      }
    }
  }

  private static synchronized void restoreDrivers() throws IOException {
    try {
      for (Driver driver : SET_ASIDE) {
        DriverManager.registerDriver(driver);
      }
      SET_ASIDE.clear();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
