package dev.keyway.engine;

import dev.keyway.engine.exchange.ExchangeSource;
import java.io.IOException;
import java.io.Serializable;

/** Works on all the rows that a shuffle brought together. One instance serves a JVM's threads. */
@FunctionalInterface
public interface BucketStage extends Serializable {
  /**
   * Processes some keys' rows. Both sides can be read any number of times.
   *
   * @param build rows few enough to be held in memory, unless they share one key
   * @param probe the other side's rows with those keys, however many; none unless it is a cogroup
   */
  void process(ExchangeSource build, ExchangeSource probe, Context context) throws IOException;

  /**
   * Whether a large probe side is worth a second shuffle, which spreads it in pieces among several
   * calls.
   */
  default boolean spreadsHotKeys() {
    return false;
  }
}
