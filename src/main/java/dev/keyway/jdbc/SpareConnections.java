package dev.keyway.jdbc;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The connections that this JVM can do without, and gives up when a task cannot get one. */
public final class SpareConnections {
  /** A pool in front of a server makes a client wait, where the server would refuse it. */
  private static final long LONGEST_WAIT_SECONDS = 5;

  private static final Set<Holder> HOLDERS = ConcurrentHashMap.newKeySet();

  /** Something that holds a connection only to save time. */
  public interface Holder {
    /** Breaks off the connection, from any thread. */
    void abort();
  }

  private SpareConnections() {}

  public static void add(Holder holder) {
    HOLDERS.add(holder);
  }

  public static void remove(Holder holder) {
    HOLDERS.remove(holder);
  }

  /** Returns whether any may have held a connection, which its server frees in a moment. */
  static boolean release() {
    HOLDERS.forEach(Holder::abort);
    return !HOLDERS.isEmpty();
  }

  /** Opens a session, and releases them if that takes long. */
  static Session releaseIfSlow(Supplier<Session> opening) {
    if (HOLDERS.isEmpty()) {
      return opening.get();
    }
    CompletableFuture<Boolean> watch =
        CompletableFuture.supplyAsync(
            SpareConnections::release,
            CompletableFuture.delayedExecutor(LONGEST_WAIT_SECONDS, TimeUnit.SECONDS));
    try {
      return opening.get();
    } finally {
      watch.cancel(false);
    }
  }
}
