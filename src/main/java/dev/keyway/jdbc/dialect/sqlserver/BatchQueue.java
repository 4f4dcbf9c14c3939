package dev.keyway.jdbc.dialect.sqlserver;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.spill.Batches;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Lets a driver pull batches that are pushed, by making them on another thread. If that fails the
 * batches end early, and closing throws the failure.
 */
final class BatchQueue implements Iterator<Batch>, AutoCloseable {
  /** An empty element follows the last batch. */
  private final BlockingQueue<Optional<Batch>> queue = new ArrayBlockingQueue<>(2);

  private volatile boolean isClosed;
  private volatile @Nullable Throwable failure;
  private @Nullable Batch next;
  private boolean hasEnded;

  BatchQueue(Batches batches) {
    Thread producer = new Thread(() -> produce(batches), "keyway-bulk-rows");
    producer.setDaemon(true);
    producer.start();
  }

  private void produce(Batches batches) {
    try {
      batches.forEach(
          batch -> {
            if (isClosed) {
              throw new CancellationException();
            }
            if (batch.size() > 0) {
              put(Optional.of(batch));
            }
          });
    } catch (SQLException | RuntimeException | Error e) {
      failure = isClosed ? null : e;
    } finally {
      put(Optional.empty());
    }
  }

  private void put(Optional<Batch> element) {
    try {
      queue.put(element);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  @Override
  public boolean hasNext() {
    if (next == null && !hasEnded) {
      try {
        next = queue.take().orElse(null);
      } catch (InterruptedException e) {
        throw interrupted(e);
      }
      hasEnded = next == null;
    }
    return !hasEnded;
  }

  @Override
  public Batch next() {
    Batch batch = hasNext() ? next : null;
    if (batch == null) {
      throw new NoSuchElementException();
    }
    next = null;
    return batch;
  }

  private static KeywayException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return KeywayException.failed("interrupted while loading rows", cause);
  }

  /** Waits until the other thread has stopped. */
  @Override
  public void close() throws SQLException {
    isClosed = true;
    forEachRemaining(unwanted -> {});
    if (failure instanceof SQLException e) {
      throw e;
    }
    if (failure instanceof RuntimeException e) {
      throw e;
    }
    if (failure instanceof Error e) {
      throw e;
    }
  }
}
