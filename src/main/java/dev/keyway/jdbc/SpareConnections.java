package dev.keyway.jdbc;

import dev.keyway.jdbc.write.EarlyLoad;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The early loads of this JVM, which give up their connections when a task cannot get one. */
public final class SpareConnections {
  /** A pool in front of a server makes a client wait, where the server would refuse it. */
  private static final long LONGEST_WAIT_SECONDS = 5;

  private static final Set<EarlyLoad> LOADS = ConcurrentHashMap.newKeySet();

  private SpareConnections() {}

  public static void add(EarlyLoad load) {
    LOADS.add(load);
  }

  public static void remove(EarlyLoad load) {
    LOADS.remove(load);
  }

  /** Returns whether any may have held a connection, which its server frees in a moment. */
  static boolean release() {
    LOADS.forEach(EarlyLoad::abort);
    return !LOADS.isEmpty();
  }

  /** Opens a session, and releases them if that takes long. */
  static Session releaseIfSlow(Supplier<Session> opening) {
    if (LOADS.isEmpty()) {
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
