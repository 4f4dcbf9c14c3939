package dev.keyway.engine;

import dev.keyway.engine.exchange.ExchangeMode;
import dev.keyway.spill.HeapBudget;
import java.io.Serializable;

/**
 * What a plan and its tasks know of the JVMs that will run them.
 *
 * @param parallelism how many tasks run at once, on all workers together
 * @param tasksEach how many of them one JVM runs at once; 0 if that is not known
 * @param heap of each JVM
 */
public record Workers(Kind kind, int parallelism, int tasksEach, long heap)
    implements Serializable {

  /** Where the tasks run. */
  public enum Kind {
    /** On the Direct Runner. */
    DIRECT,

    /** On Flink inside the launcher's JVM. */
    EMBEDDED,

    /** Possibly on other machines, which share nothing with the launcher but the staging folder. */
    CLUSTER
  }

  /** Threads of this JVM. */
  public static Workers local(Kind kind, int parallelism) {
    return new Workers(kind, parallelism, parallelism, HeapBudget.WHOLE.bytes());
  }

  /** Workers of a runner that Keyway did not set up, taken to be like this JVM. */
  public static Workers unknown(int parallelism) {
    return new Workers(Kind.CLUSTER, parallelism, 0, HeapBudget.WHOLE.bytes());
  }

  /** Whether the tasks run in the launcher's JVM, where none is ever repeated. */
  public boolean isLocal() {
    return kind != Kind.CLUSTER;
  }

  public ExchangeMode exchangeMode() {
    return kind == Kind.DIRECT ? ExchangeMode.SPILL_FILES : ExchangeMode.INLINE;
  }

  /** The heap to plan with. A runner that broadcasts rows also holds them as they arrived. */
  public long heapForPlanning() {
    return exchangeMode() == ExchangeMode.INLINE ? heap / 4 * 3 : heap;
  }

  /** How many keys a shuffle needs to keep every thread busy. */
  int leastShuffleKeys() {
    return parallelism * 4;
  }
}
