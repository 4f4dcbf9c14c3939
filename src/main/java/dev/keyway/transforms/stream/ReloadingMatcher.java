package dev.keyway.transforms.stream;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.ConnectionPool;
import dev.keyway.jdbc.OutageRetry;
import dev.keyway.match.Matcher;
import java.io.Closeable;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One JVM's copy of a reference, which a thread of its own reads again at an interval. A new copy
 * replaces the old one only when it is whole and indexed, so rows never wait for a reload and never
 * see part of one.
 */
final class ReloadingMatcher implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ReloadingMatcher.class);
  private static final long LONGEST_PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(5);

  private final String name;
  private final Supplier<Matcher> loader;
  private final long refresh;
  private final OutageRetry retry;
  private final CountDownLatch firstLoad = new CountDownLatch(1);
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile @Nullable Snapshot snapshot;
  private volatile @Nullable String failure;

  /** The times are those of {@link System#nanoTime}. */
  private record Snapshot(Matcher matcher, long readAt, long expiresAt) {}

  private ReloadingMatcher(String name, Supplier<Matcher> loader, StreamSettings settings) {
    this.name = name;
    this.loader = loader;
    refresh = settings.refreshOrDefault().toNanos();
    retry = settings.retry();
  }

  /** Returns at once, while the first copy is read. */
  static ReloadingMatcher start(String name, Supplier<Matcher> loader, StreamSettings settings) {
    ReloadingMatcher started = new ReloadingMatcher(name, loader, settings);
    Thread thread = new Thread(started::keepLoading, "keyway-refresh");
    thread.setDaemon(true);
    thread.start();
    return started;
  }

  private void keepLoading() {
    boolean isLoaded = tryTo(() -> retry.get(this::load));
    firstLoad.countDown();
    long afterFailure = Math.min(refresh, LONGEST_PAUSE_AFTER_FAILURE);
    try {
      while (!closed.await(isLoaded ? refresh : afterFailure, TimeUnit.NANOSECONDS)) {
        isLoaded = tryTo(this::load);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    // A load may have outlasted the DoFns, which closed the other connections.
    ConnectionPool.closeAll();
  }

  private boolean isClosed() {
    return closed.getCount() == 0;
  }

  private Snapshot load() {
    if (isClosed()) {
      throw new CancellationException("the run was stopped");
    }
    long start = System.nanoTime();
    Matcher matcher = loader.get();
    long end = System.nanoTime();
    // The next load starts after the interval, and will take about as long as this one.
    return new Snapshot(matcher, start, end + refresh + (end - start) + retry.limit().toNanos());
  }

  private boolean tryTo(Supplier<Snapshot> load) {
    try {
      snapshot = load.get();
      failure = null;
      return true;
    } catch (RuntimeException | Error e) {
      failure = Secret.redact(Failure.explain(e).getMessage());
      if (!isClosed()) {
        LOG.warn("Cannot read {}: {}", name, failure);
      }
      return false;
    }
  }

  /** The latest copy. Waits for the first, and throws if there is none or it has become too old. */
  Matcher current() {
    Snapshot latest = snapshot;
    if (latest == null) {
      latest = awaitFirst();
    }
    if (System.nanoTime() - latest.expiresAt() > 0) {
      String reason = failure;
      throw KeywayException.failed(
          "%s was last read %s s ago, and its reload is overdue by more than withOutageLimit allows: %s"
              .formatted(name, age().toSeconds(), reason == null ? "it has not ended" : reason));
    }
    return latest.matcher();
  }

  private Snapshot awaitFirst() {
    try {
      firstLoad.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the run was stopped");
    }
    String reason = failure;
    Snapshot first = snapshot;
    if (first == null) {
      throw KeywayException.failed(String.valueOf(reason));
    }
    return first;
  }

  /** The time since the read of the latest copy began. */
  Duration age() {
    Snapshot latest = snapshot;
    return latest == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - latest.readAt());
  }

  /** Lets a load that is under way end, since an interrupt can close an embedded database. */
  @Override
  public void close() {
    closed.countDown();
  }
}
