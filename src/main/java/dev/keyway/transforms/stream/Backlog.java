package dev.keyway.transforms.stream;

/**
 * What a shard knows of a bag of rows in its state without reading it. Times are in milliseconds.
 *
 * @param earliest the least of the rows' timestamps, at which the watermark is held
 * @param due the processing time at which they are next looked up
 */
record Backlog(int rows, long earliest, long due) {
  static final Backlog EMPTY = new Backlog(0, Long.MAX_VALUE, Long.MAX_VALUE);

  /** With one more row. The first row decides when all are due. */
  Backlog plus(long timestamp, long dueIfFirst) {
    return new Backlog(rows + 1, Math.min(earliest, timestamp), rows == 0 ? dueIfFirst : due);
  }
}
