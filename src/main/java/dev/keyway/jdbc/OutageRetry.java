package dev.keyway.jdbc;

import dev.keyway.data.KeywayException;
import java.io.Serializable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.LoggerFactory;

/**
 * Repeats work while its database is down, with pauses that grow to a few seconds. Any other
 * failure is thrown at once.
 *
 * @param limit how long after the first failure it gives up
 */
public record OutageRetry(Duration limit) implements Serializable {
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 5_000;

  /** Does some work, which must be safe to repeat. */
  public <T> T get(Supplier<T> work) {
    long firstFailure = 0;
    long pause = 0;
    while (true) {
      try {
        return work.get();
      } catch (KeywayException e) {
        SQLException cause = ExceptionUtils.throwableOfType(e, SQLException.class);
        if (cause == null || !SqlFailures.isOutage(cause)) {
          throw e;
        }
        firstFailure = pause == 0 ? System.nanoTime() : firstFailure;
        if (Duration.ofNanos(System.nanoTime() - firstFailure).compareTo(limit) >= 0) {
          throw e.in("the database has been down for more than " + limit.toSeconds() + " s");
        }
        LoggerFactory.getLogger(OutageRetry.class).warn("Trying again: {}", e.getMessage());
      }
      pause = Math.min(LONGEST_PAUSE_MILLIS, Math.max(FIRST_PAUSE_MILLIS, 2 * pause));
      sleep(pause);
    }
  }

  private static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the run was stopped");
    }
  }
}
