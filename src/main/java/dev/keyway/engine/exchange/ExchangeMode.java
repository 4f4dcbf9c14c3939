package dev.keyway.engine.exchange;

/** How batches travel from the task that writes an exchange to the tasks that read it. */
public enum ExchangeMode {
  /**
   * In local files, while Beam moves only their offsets. For the Direct Runner, which keeps every
   * PCollection on the heap.
   */
  SPILL_FILES,

  /** Inside the elements, through the runner's own shuffle and side inputs. */
  INLINE
}
