package dev.keyway.run.runner;

import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Storage;
import java.io.IOException;
import org.slf4j.LoggerFactory;

/** Shows a cluster's workers, through the staging folder, that the launcher is alive. */
final class Heartbeat implements AutoCloseable {
  private static final long INTERVAL_MILLIS = 2_000;

  private final Workspace workspace;
  private final Thread thread = new Thread(this::beat, "keyway-heartbeat");

  Heartbeat(Workspace workspace) {
    this.workspace = workspace;
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  private void beat() {
    try {
      while (true) {
        Thread.sleep(INTERVAL_MILLIS);
        try {
          workspace.writeHeartbeat(workspace.readHeartbeat() + 1);
        } catch (IOException e) {
          // Workers wait for minutes, so the next heartbeat may well be in time.
          LoggerFactory.getLogger(Heartbeat.class).info("No heartbeat: {}", Storage.explain(e));
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for the thread, so that it writes nothing once the staging folder is being removed. */
  @Override
  public void close() throws InterruptedException {
    thread.interrupt();
    thread.join();
  }
}
