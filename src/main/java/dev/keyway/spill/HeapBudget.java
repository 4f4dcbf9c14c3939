package dev.keyway.spill;

/**
 * The shares of this JVM's heap that Keyway's large structures may take. Each either spills, or
 * refuses with a message, before it outgrows its share.
 */
public enum HeapBudget {
  /** The whole heap, for those who divide it further. */
  WHOLE(1, false),

  /** A stream's reference. The next copy is built beside it. */
  RELOADED_REFERENCE(3, false),

  /** A workbook's table of texts. */
  SHARED_STRINGS(3, false),

  /** The build side of one bucket of a shuffle. A larger one is read in several passes. */
  BUCKET(4, true),

  /** The blocks that one task has received through Beam's shuffle. The rest wait on disk. */
  RECEIVED_BLOCKS(12, true),

  /** The rows that one task sorts in memory. More are spilled as runs, and merged. */
  SORT(4, true),

  /** The sorted rows that one task keeps for its window functions. The rest wait on disk. */
  WINDOW_PAGES(8, true),

  /**
   * The staged text that waits for the launcher. It is outside the heap, which has this limit too.
   */
  PART_BUFFERS(3, false),

  /** The groups that one task reduces before a shuffle. */
  REDUCTION(8, true),

  /** The keys among which each of the launcher's two threads looks for an upsert's last rows. */
  DISTINCT_KEYS(8, false),

  /** The input's rows and the table's versions that the launcher compares at a time. */
  HISTORY_PARTITION(16, false),

  /** The keys that a table spells in an unusual way, for those who search it by key. */
  KEY_VARIANTS(6, false),

  /** The input rows for which one task asks a database at a time. */
  QUERY_BATCH(12, true);

  private static volatile int tasksAtOnce = Runtime.getRuntime().availableProcessors();

  private final int divisor;
  private final boolean isPerTask;

  HeapBudget(int divisor, boolean isPerTask) {
    this.divisor = divisor;
    this.isPerTask = isPerTask;
  }

  /** Says how many tasks this JVM runs at once. The default is one a core. */
  public static void divideAmong(int tasks) {
    tasksAtOnce = tasks;
  }

  public long bytes() {
    return Runtime.getRuntime().maxMemory() / divisor / (isPerTask ? tasksAtOnce : 1);
  }
}
