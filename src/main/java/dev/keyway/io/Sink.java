package dev.keyway.io;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Rejects;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;

/**
 * Stages rows on a worker, for the launcher to publish. It never touches the destination, so a
 * failed or repeated attempt changes nothing. One instance serves a JVM's threads.
 */
public interface Sink extends Serializable {
  /** Starts one part. The engine closes the stream. */
  Writer open(OutputStream out) throws IOException;

  /** Whether a part matters even if all its rows were rejected. */
  default boolean stagesRejectedRows() {
    return false;
  }

  /** Whether nothing but {@link Part#moveAll} reads its parts, so that they may stay in memory. */
  default boolean onlyMovesParts() {
    return false;
  }

  /** Writes one part, on one thread. */
  @FunctionalInterface
  interface Writer {
    /** Stages a batch, without the rows that it rejects. */
    void write(Batch batch, Rejects rejects) throws IOException;

    /** Writes what it has held back, after the last batch of a task that succeeds. */
    default void finish() throws IOException {}
  }

  /** A sink whose parts {@link Part#forEachBatch} reads back. */
  static Sink batches() {
    return out -> {
      ByteBuilder buffer = new ByteBuilder(1 << 16);
      return (batch, rejects) -> {
        BatchCodec.encode(batch, buffer);
        buffer.drainTo(out);
      };
    };
  }
}
