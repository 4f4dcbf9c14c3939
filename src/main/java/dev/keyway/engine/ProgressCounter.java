package dev.keyway.engine;

import dev.keyway.engine.manifest.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Counts the rows that one worker's tasks read, and tells the launcher now and then. */
final class ProgressCounter {
  private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Workspace workspace;
  private final String worker = Long.toHexString(ThreadLocalRandom.current().nextLong());
  private long rows;
  private long rowsTold;
  private long lastTold = System.nanoTime();

  ProgressCounter(Workspace workspace) {
    this.workspace = workspace;
  }

  synchronized void add(int more) {
    rows += more;
    if (rows > rowsTold && System.nanoTime() - lastTold > INTERVAL_NANOS) {
      try {
        workspace.writeProgress(worker, rowsTold, rows);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      rowsTold = rows;
      lastTold = System.nanoTime();
    }
  }
}
