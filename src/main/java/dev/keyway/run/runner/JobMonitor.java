package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Workspace;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.PipelineResult;

/** Sees a job that was submitted detached to its end, through Beam's {@link PipelineResult}. */
final class JobMonitor {
  private static final long FIRST_POLL_MILLIS = 50;
  private static final long LONGEST_POLL_MILLIS = 500;
  private static final long STOP_SECONDS = 8;

  private JobMonitor() {}

  /**
   * Returns the state in which the job ends. It stops the job if this thread is interrupted, or
   * once a task has reported a failure, since the others may wait for a database for long.
   */
  static PipelineResult.State await(PipelineResult job, Workspace workspace)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    try {
      PipelineResult.State state = job.getState();
      while (!state.isTerminal()) {
        if (workspace.readFailure().isPresent()) {
          throw KeywayException.failed("a task failed");
        }
        // The wait adds at most a fortieth to the job's time.
        long elapsed = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        Thread.sleep(Math.min(LONGEST_POLL_MILLIS, Math.max(FIRST_POLL_MILLIS, elapsed / 40)));
        state = job.getState();
      }
      return state;
    } catch (IOException | InterruptedException | RuntimeException e) {
      stop(job, workspace);
      throw e;
    }
  }

  /** Cancels a job, and gives it a moment to end. Its workers also learn of it from the folder. */
  static void stop(PipelineResult job, Workspace workspace) {
    CompletableFuture.runAsync(
            () -> {
              try {
                workspace.writeStop();
                job.cancel();
                while (!job.getState().isTerminal()) {
                  Thread.sleep(FIRST_POLL_MILLIS);
                }
              } catch (IOException | InterruptedException e) {
                throw new CompletionException(e);
              }
            })
        .orTimeout(STOP_SECONDS, TimeUnit.SECONDS)
        .exceptionally(leftToTheWorkers -> null)
        .join();
  }

  static void checkDone(PipelineResult.State state) {
    if (state != PipelineResult.State.DONE) {
      throw KeywayException.failed("the job ended in the state " + state);
    }
  }
}
