package dev.keyway.engine;

import dev.keyway.data.Batch;
import java.io.IOException;
import java.io.Serializable;

/** A function from batches to batches on named outputs. One instance serves a JVM's threads. */
@FunctionalInterface
public interface Stage extends Serializable {
  /** Starts work for one task. Called for every split and bucket, so it should be cheap. */
  Operator open(Context context);

  /** A stage at work, on one thread. */
  @FunctionalInterface
  interface Operator {
    /** Takes a batch that has rows. */
    void accept(Batch batch) throws IOException;

    /** Hands on whatever is held back. Called on success only. */
    default void finish() throws IOException {}

    /** Releases files after a failure, in place of {@link #finish}. */
    default void close() throws IOException {}

    /** Whether a stage that ends a flow wants no more rows. */
    default boolean isSatisfied() {
      return false;
    }
  }
}
