package dev.keyway.engine;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WorkerCacheTest {
  @Test
  void anInterruptedLauncherStillWaitsForItsTasks() throws InterruptedException {
    WorkerCache shared = new WorkerCache();
    AtomicBoolean hasEnded = new AtomicBoolean();
    Thread task =
        new Thread(
            () -> {
              synchronized (shared) {
                hasEnded.set(true);
                shared.taskEnded();
              }
            });
    shared.taskStarted();
    // The task can end only while stop waits, which gives up this lock.
    synchronized (shared) {
      task.start();
      Thread.currentThread().interrupt();
      shared.stop();
      assertThat(Thread.interrupted(), is(true));
      assertThat(hasEnded.get(), is(true));
    }
    task.join();
  }
}
