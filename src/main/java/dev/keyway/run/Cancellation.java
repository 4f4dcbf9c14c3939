package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.jdbc.ConnectionPool;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets another thread, such as the one that hears Ctrl-C, stop a run without cutting a commit
 * short.
 */
public final class Cancellation {
  private boolean isRequested;
  private boolean isCommitting;
  private @Nullable Thread waiting;
  private final Set<String> published = new LinkedHashSet<>();

  /** Work that waits for a job. */
  interface Waiting<T> {
    T call() throws IOException, InterruptedException;
  }

  /**
   * Asks the run to stop, and ends its waits for databases. It returns once no commit is under way,
   * and none will begin after that.
   */
  public synchronized void request() throws InterruptedException {
    isRequested = true;
    if (waiting != null) {
      waiting.interrupt();
    }
    while (isCommitting) {
      wait();
    }
    ConnectionPool.abortAll();
  }

  /** Why a run that was asked to stop has failed. */
  public KeywayException failure() {
    return account(stopped());
  }

  /** A failure as it is, unless it may only be how a request broke off some work. */
  synchronized KeywayException explain(Throwable thrown) {
    KeywayException failure = Failure.explain(thrown);
    return isRequested && failure.kind() != KeywayException.Kind.PUBLISHED ? stopped() : failure;
  }

  private static KeywayException stopped() {
    return KeywayException.failed("the run was interrupted");
  }

  synchronized void check() {
    if (isRequested) {
      throw stopped();
    }
  }

  /** Runs work that a request interrupts. */
  <T> T interruptibly(Waiting<T> work) throws IOException {
    synchronized (this) {
      check();
      waiting = Thread.currentThread();
    }
    try {
      return work.call();
    } catch (InterruptedException e) {
      throw stopped();
    } finally {
      synchronized (this) {
        waiting = null;
        Thread.interrupted();
      }
    }
  }

  /** Waits for a while, unless a request interrupts it. */
  void sleep(long millis) throws IOException {
    interruptibly(
        () -> {
          Thread.sleep(millis);
          return millis;
        });
  }

  /** Runs commits, unless a stop was requested; a request then waits for them. */
  void committing(Runnable commits) {
    synchronized (this) {
      check();
      isCommitting = true;
    }
    try {
      commits.run();
    } finally {
      synchronized (this) {
        isCommitting = false;
        notifyAll();
      }
    }
  }

  /** Notes something that has become visible. */
  synchronized void published(String what) {
    published.add(what);
  }

  /**
   * A failure that also says what the run had published by then, with the exit status that follows.
   */
  synchronized KeywayException account(KeywayException failure) {
    if (published.isEmpty()) {
      return failure;
    }
    return new KeywayException(
        KeywayException.Kind.PUBLISHED,
        failure.getMessage()
            + "\nAlready published, so take care not to load it twice: "
            + String.join("; ", published),
        failure);
  }
}
